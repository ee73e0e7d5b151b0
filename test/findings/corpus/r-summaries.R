# %% setup
suppressPackageStartupMessages({library(dplyr); library(data.table)})
air <- read.csv("data/airquality.csv"); cars <- read.csv("data/mpg.csv"); birds <- read.csv("data/penguins.csv", na.strings = "")
states <- read.csv("data/states.csv"); arrests <- read.csv("data/usarrests.csv"); homes <- read.csv("data/txhousing.csv")
raw <- transform(air, Wind = ifelse(Day == 3, "<2", Wind))
# %% values-coerced: silenced in mutate
raw %>% mutate(Wind = suppressWarnings(as.numeric(Wind))) %>% summarise(mean(Wind, na.rm = TRUE))
# %% values-coerced: within transform
r2 <- transform(air, Temp = ifelse(Day == 3, "hot", Temp))
head(transform(r2, Temp = as.numeric(Temp)), 1)
# %% values-coerced: in data.table
d <- as.data.table(transform(air, Day = ifelse(Day == 3, "3rd", Day))); d[, Day := as.numeric(Day)]; nrow(d)
# %% values-coerced: in a function and a loop
clean <- function(t) { for (n in c("Wind")) t[[n]] <- as.numeric(t[[n]]); t }; nrow(clean(raw))
# %% values-coerced: after a pipe
r3 <- transform(air, Month = ifelse(Day == 3, "May", Month))
w <- r3$Month |> trimws() |> as.numeric()
# %% sentinel: built in memory, summarised by dplyr
mutate(air, Solar.R = coalesce(Solar.R, -999L)) %>% group_by(Month) %>% summarise(m = mean(Solar.R))
# %% sentinel: colMeans
colMeans(transform(air, Ozone = ifelse(is.na(Ozone), -9999, Ozone)))
# %% sentinel: sd and summary
z <- ifelse(is.na(air$Ozone), -888, air$Ozone); summary(z); sd(z)
# %% rows-dropped: aov
summary(aov(bill_len ~ sex, birds))
# %% rows-dropped: chisq.test
chisq.test(birds$sex, birds$island)$p.value
# %% rows-dropped: paired
t.test(air$Ozone, air$Solar.R, paired = TRUE)$p.value
# %% join-multiplied: Reduce
nrow(Reduce(function(a, b) merge(a, b, by = "manufacturer"), list(cars[c(1, 3)], cars[c(1, 8)])))
# %% join-unmatched: left merge, some states missing
nrow(merge(arrests, states[-c(2, 11), ], by = "state", all.x = TRUE))
# %% join-unmatched: a lookup of years that ends too soon
sum(left_join(homes, data.frame(year = 1990:2012, cpi = 1:23), by = "year")$cpi)
# %% sound: names of coefficients
k <- coef(lm(mpg ~ wt + hp, mtcars)); k[c("wt", "hp")]; k[-1]; k[k > 0]
# %% sound: reordering by match
nrow(states[match(arrests$state, states$state), ])
# %% sound: colours for some groups, the rest grey
pal <- c(Gentoo = "red"); col <- pal[birds$species]; col[is.na(col)] <- "grey"
# %% sound: monthly dates
range(as.Date(sprintf("%02d/01/2020", 1:12), "%m/%d/%Y"))
# %% sound: no header, and row labels
writeLines(c("a 1", "b 2", "c 3", "d 4"), "nh.txt"); read.table("nh.txt")
