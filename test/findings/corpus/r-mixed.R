# %% setup
suppressPackageStartupMessages(library(dplyr))
air <- read.csv("data/airquality.csv")
mid <- read.csv("data/midwest.csv")
cars <- read.csv("data/mpg.csv")
birds <- read.csv("data/penguins.csv", na.strings = "")
states <- read.csv("data/states.csv")
arrests <- read.csv("data/usarrests.csv")
homes <- read.csv("data/txhousing.csv")
i <- 0:3135
fips <- sprintf("%02d%03d", i %/% 64 + 2, i %% 64 * 2 + 13)
writeLines(c("id,state,when,temp", sprintf("%s,%sx,%02d/%02d/2021,%.1f", fips, substr(fips, 1, 2), i %% 12 + 1, i %/% 12 %% 12 + 1, ifelse(i %% 97 == 0, -999, 10 + i %% 17 / 3))), "rcounties.csv")

# %% join-multiplied: four faults in one cell
k <- read.csv("rcounties.csv")
k$when <- as.Date(k$when, "%m/%d/%Y")
j <- merge(k[1:640, ], expand.grid(state = sprintf("%02dx", 2:50), month = 1:12), by = "state")
c(nrow(j), mean(j$temp))

# %% join-multiplied: county names repeat across states
sum(merge(mid[c("county", "poptotal")], mid[c("county", "area")])$poptotal)

# %% join-multiplied: a lookup with an old and a new row
nrow(left_join(arrests, bind_rows(states, states[c(3, 9), ]), by = "state"))

# %% join-unmatched: a named vector with a misspelt name
size <- c(Biscoe = 1, Dream = 2, Torgerson = 3)
mean(size[birds$island], na.rm = TRUE)

# %% join-unmatched: match() with lower case
mean(states$Income[match(ifelse(arrests$Murder > 10, tolower(arrests$state), arrests$state), states$state)], na.rm = TRUE)

# %% join-unmatched: join_by with other names
nrow(inner_join(transmute(arrests, name = sub("New ", "New  ", state), Rape), states, join_by(name == state)))

# %% rows-dropped: tapply
tapply(birds$body_mass, birds$sex, mean)

# %% rows-dropped: aggregate with two outcomes
aggregate(cbind(Ozone, Temp) ~ Month, air, mean)

# %% rows-dropped: split
sapply(split(birds$flipper_len, birds$sex), length)

# %% rows-dropped: xtabs
xtabs(~ sex + island, birds)

# %% rows-dropped: a correlation test
cor.test(air$Ozone, air$Temp)$estimate

# %% values-coerced: across
raw <- mutate(air, Wind = ifelse(Day == 3, "<2", Wind))
suppressWarnings(summarise(mutate(raw, across(c(Wind, Temp), as.numeric)), mean(Wind, na.rm = TRUE)))

# %% values-coerced: sapply
hot <- transform(air, Temp = ifelse(Temp > 95, ">95", Temp))
colMeans(suppressWarnings(sapply(hot[c("Wind", "Temp")], as.numeric)), na.rm = TRUE)

# %% values-coerced: levels that leave one out
table(factor(cars$drv, levels = c("f", "r", "4wd")))

# %% values-coerced: two formats of date
range(as.Date(c(sprintf("2020-01-%02d", 1:24), rep("25/01/2020", 4))), na.rm = TRUE)

# %% values-coerced: cut leaves out the lowest
table(cut(cars$hwy, c(12, 20, 30, 44)))

# %% values-coerced: readr with a column type
write.csv(raw, "raw.csv", row.names = FALSE)
suppressWarnings(nrow(readr::read_csv("raw.csv", col_types = "dddddd")))

# %% misread: semicolons
write.csv2(air[c("Temp", "Month", "Day")], "semi.csv", row.names = FALSE)
dim(read.csv("semi.csv"))

# %% misread: readr drops decimal commas
write.table(air, "euro.tsv", sep = "\t", dec = ",", row.names = FALSE)
mean(readr::read_tsv("euro.tsv", show_col_types = FALSE)$Wind)

# %% misread: day first, with no format
range(as.Date(c("13/01/2020", "14/01/2020", "02/02/2020", "25/03/2020")))

# %% misread: the header is read as data
write.table(air, "plain.txt", row.names = FALSE)
dim(read.table("plain.txt"))

# %% sentinel: fread
write.csv(mutate(air, Ozone = coalesce(Ozone, -99L)), "oz.csv", row.names = FALSE)
mean(data.table::fread("oz.csv")$Ozone)

# %% sentinel: readRDS
saveRDS(mutate(birds, body_mass = coalesce(body_mass, 99999L)), "mass.rds")
mean(readRDS("mass.rds")$body_mass)

# %% sound: group means are joined back
nrow(merge(cars, aggregate(cbind(m = hwy) ~ class, cars, mean)))

# %% sound: an inner join as a filter
top <- homes %>% count(city, wt = sales) %>% slice_max(n, n = 5) %>% select(city)
nrow(inner_join(homes, top, by = "city"))

# %% sound: a lag by a join to itself
y <- count(homes, city, year, wt = sales)
nrow(left_join(y, mutate(y, year = year + 1), by = c("city", "year")))

# %% sound: counts are joined and filled with zero
distinct(mid, state) %>% left_join(count(filter(mid, poptotal > 1e6), state), by = "state") %>% mutate(n = coalesce(n, 0L))

# %% sound: prices that end in 99
write.csv(data.frame(price = rep(c(199, 249, 299, 499, 999, 999, 799, 149, 999, 1299), 5)), "rprice.csv", row.names = FALSE)
mean(read.csv("rprice.csv")$price)

# %% sound: times of day with leading zeros
writeLines(c("month,day,hour,v", sprintf("%02d,%02d,%02d,%.2f", i %% 12 + 1, i %% 28 + 1, i %% 24, i / 3)), "rclock.csv")
mean(read.csv("rclock.csv")$v)

# %% sound: missing keys are counted
table(birds$sex, useNA = "ifany"); count(birds, sex)

# %% sound: a fit on complete cases
coef(lm(Ozone ~ Wind, subset(air, !is.na(Ozone))))

# %% sound: a fit with subset
coef(lm(Ozone ~ Wind, air, subset = !is.na(Ozone)))

# %% sound: codes are declared
mean(read.csv("oz.csv", na.strings = "-99")$Ozone, na.rm = TRUE)

# %% sound: codes are replaced
read.csv("oz.csv") %>% mutate(Ozone = na_if(Ozone, -99)) %>% summarise(mean(Ozone, na.rm = TRUE))

# %% sound: a test of which values are numbers
unique(raw$Wind[is.na(suppressWarnings(as.numeric(raw$Wind)))])
