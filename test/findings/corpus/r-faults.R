# %% setup
suppressPackageStartupMessages(library(dplyr))
options(readr.show_col_types = FALSE)
for (name in c("gapminder", "midwest", "states", "usarrests", "statecrime", "tips", "mpg", "economics", "anes96")) {
  assign(name, read.csv(sprintf("data/%s.csv", name)))
}
sleep <- read.csv("data/msleep.csv", na.strings = "")
latest <- gapminder[gapminder$year == 2007, ]
months <- as.Date(economics$date)

# %% join-multiplied: the year is left out of the key
sum(merge(gapminder[c("country", "year", "lifeExp")], gapminder[c("country", "year", "pop")], by = "country")$lifeExp)

# %% join-multiplied: counties joined by state
inner_join(midwest[c("county", "state", "poptotal")], midwest[c("state", "percollege")], by = "state") |> nrow()

# %% join-multiplied: two rows of a lookup are entered twice
regions <- rbind(states, states[states$abb %in% c("IL", "OH"), ])[c("abb", "region")]
midwest |> left_join(regions, by = c(state = "abb")) |> summarise(sum(poptotal))

# %% join-multiplied: a repeated row in a one-to-one join
sum(merge(states, usarrests[c(1:50, 5), ], by = "state")$Population)

# %% join-multiplied: county names are not unique
sum(merge(midwest[c("county", "poptotal")], midwest[c("county", "area")])$poptotal)

# %% join-unmatched: capitals on one side
nrow(merge(states, transform(usarrests, state = toupper(state)), by = "state"))

# %% join-unmatched: trailing spaces in some keys
spaced <- mutate(latest, country = if_else(continent == "Europe", paste0(country, " "), country))
gapminder |> left_join(spaced[c("country", "iso_alpha")], by = "country") |> nrow()

# %% join-unmatched: zeros on one side
padded <- data.frame(code = sprintf("%03d", unique(latest$iso_num)), seen = TRUE)
nrow(merge(transform(gapminder, code = iso_num), padded))

# %% join-unmatched: the District of Columbia is no state
inner_join(statecrime, states, by = "state") |> summarise(mean(violent))

# %% join-unmatched: countries are named differently
fertility <- read.csv("data/fertility.csv")[c("Country.Name", "X2007")]
mean(merge(latest, fertility, by.x = "country", by.y = "Country.Name", all.x = TRUE)$X2007, na.rm = TRUE)

# %% join-unmatched: a lookup lacks a class
sizes <- tibble(class = c("2seater", "compact", "midsize", "minivan", "pickup", "suv"), seats = c(2, 4, 5, 7, 3, 5))
mpg |> left_join(sizes, join_by(class)) |> summarise(mean(seats, na.rm = TRUE))

# %% rows-dropped: missing group keys in a formula
aggregate(sleep_total ~ vore, sleep, mean)

# %% rows-dropped: one of two keys is missing
aggregate(penguins["year"], penguins[c("species", "sex")], length)

# %% rows-dropped: a gap in one column costs the other its rows
aggregate(cbind(Ozone, Temp) ~ Month, airquality, mean)

# %% rows-dropped: tapply
tapply(sleep$bodywt, sleep$conservation, sum)

# %% rows-dropped: a cross table
table(penguins$island, penguins$sex)

# %% rows-dropped: a linear model
coef(lm(Ozone ~ Temp + Wind, airquality))

# %% rows-dropped: a logit
coef(glm(sleep_total > 10 ~ brainwt, binomial, sleep))

# %% rows-dropped: an analysis of variance
coef(aov(body_mass ~ sex + species, penguins))

# %% rows-dropped: a curve
coef(nls(Ozone ~ a * exp(b * Temp), airquality, start = list(a = 0.5, b = 0.05)))

# %% values-coerced: thousands separators
mean(as.numeric(format(midwest$popblack, big.mark = ",", trim = TRUE)), na.rm = TRUE)

# %% values-coerced: values below a limit, in a pipeline
ozone <- tibble(level = ifelse(airquality$Ozone < 10, "<10", airquality$Ozone))
ozone |> mutate(level = as.numeric(level)) |> summarise(mean(level, na.rm = TRUE))

# %% values-coerced: two formats of date
mixed <- ifelse(months < "2000-01-01", economics$date, format(months, "%b %d, %Y"))
max(as.Date(mixed), na.rm = TRUE)

# %% values-coerced: a category is misspelt
summary(factor(tips$day, levels = c("Thu", "Fri", "Sat", "Sun")))

# %% values-coerced: bins that leave out the oldest
summary(cut(anes96$age, c(18, 40, 60, 80)))

# %% values-coerced: a column's type is given, and some values do not fit
write.csv(transform(quakes, depth = ifelse(seq_along(depth) %% 50 == 0, paste(depth, "km"), depth)), "depths.csv")
mean(readr::read_csv("depths.csv", col_types = list(depth = "d"))$depth, na.rm = TRUE)

# %% misread: semicolons
write.table(quakes, "quakes.csv", sep = ";", row.names = FALSE)
dim(read.csv("quakes.csv"))

# %% misread: commas read as tabs
dim(readr::read_tsv("data/iris.csv"))

# %% misread: a title
writeLines(c("Arrests by state in 1973,,,,", readLines("data/usarrests.csv")), "arrests.csv")
dim(read.csv("arrests.csv"))

# %% misread: decimal commas are left as text
write.csv2(tips, "tips.csv", row.names = FALSE)
max(read.csv("tips.csv", sep = ";")$total_bill)

# %% misread: decimal commas are taken for thousands
max(readr::read_delim("tips.csv", delim = ";")$total_bill)

# %% misread: day-first dates are taken for year-first
range(as.Date(format(months, "%d/%m/%Y")))

# %% misread: day-first dates, read month first
table(months(as.Date(format(months, "%d/%m/%Y"), "%m/%d/%Y")))

# %% misread: leading zeros
write.csv(data.frame(fips = sprintf("%05d", midwest$PID), county = midwest$county), "fips.csv", row.names = FALSE)
head(read.csv("fips.csv")$fips)

# %% misread: leading zeros, with data.table
write.csv(data.frame(zip = sprintf("%05d", midwest$PID * 7), midwest["area"]), "zips.csv", row.names = FALSE, quote = FALSE)
head(data.table::fread("zips.csv")$zip)

# %% sentinel: -999 for missing ozone
write.csv(airquality, "air.csv", na = "-999", row.names = FALSE)
mean(read.csv("air.csv")$Ozone)

# %% sentinel: 9999 for a missing length
readr::write_csv(mutate(penguins, flipper_len = coalesce(flipper_len, 9999L)), "penguins.csv")
readr::read_csv("penguins.csv") |> summarise(mean(flipper_len))

# %% sentinel: -99.99 for missing carbon dioxide
write.csv(read.csv("data/co2.csv"), "co2.csv", na = "-99.99", row.names = FALSE)
co2 <- data.table::fread("co2.csv")

# %% sentinel: 999 for an unknown age, in a table that no file gave
patients <- transform(read.csv("data/diabetes.csv"), age = replace(age, seq(1, 442, 40), 999))
mean(patients$age)

# %% sentinel: 99 for a refusal, on a scale of seven
write.csv(transform(anes96, selfLR = replace(selfLR, seq(1, 944, 30), 99)), "anes.csv", row.names = FALSE)
aggregate(selfLR ~ vote, read.csv("anes.csv"), mean)
