# %% setup
dir.create("out")

# %% sound: read a panel
gap <- read.csv("data/gapminder.csv")
summary(gap)

# %% sound: one year of it
latest <- gap[gap$year == 2007, ]
head(latest[order(-latest$lifeExp), c("country", "lifeExp")])

# %% sound: means by group
aggregate(lifeExp ~ continent + year, gap, mean)[1:6, ]

# %% sound: many rows to one of a lookup
countries <- unique(gap[c("country", "continent", "iso_alpha")])
dim(merge(gap[c("country", "year", "lifeExp")], countries, by = "country"))

# %% sound: one row to many
dim(merge(countries, gap[c("country", "year", "pop")], all.x = TRUE))

# %% sound: join group means back
means <- aggregate(list(mean = gap$lifeExp), gap[c("continent", "year")], mean)
with(merge(gap, means), max(abs(lifeExp - mean)))

# %% sound: first year beside last
first <- subset(gap, year == 1952, c(country, lifeExp))
change <- merge(first, latest[c("country", "lifeExp")], by = "country", suffixes = c("_1952", "_2007"))
head(transform(change, gain = lifeExp_2007 - lifeExp_1952))

# %% sound: an inner join that picks the largest countries
largest <- head(latest[order(-latest$pop), "country", drop = FALSE], 10)
with(merge(gap, largest), tapply(pop, year, sum))

# %% sound: an inner join with a filtered table
rich <- subset(latest, gdpPercap > 20000, c(country, gdpPercap))
table(merge(gap, rich, by = "country")$year)

# %% sound: an inner join with a typed list of chosen countries
nordic <- data.frame(country = c("Norway", "Sweden", "Denmark", "Finland"), joined_eu = c(NA, 1995, 1973, 1995))
nrow(merge(gap, nordic))

# %% sound: a lag by joining on a shifted year
earlier <- transform(gap[c("country", "year", "lifeExp")], year = year + 5)
lagged <- merge(gap, earlier, by = c("country", "year"), all.x = TRUE)
mean(lagged$lifeExp.x - lagged$lifeExp.y, na.rm = TRUE)

# %% sound: a cross join makes a grid
nrow(merge(countries["country"], data.frame(year = c(2010, 2020)), by = NULL))

# %% sound: all pairs within a continent
pairs <- merge(countries, countries, by = "continent")
nrow(pairs[pairs$country.x < pairs$country.y, ])

# %% sound: a join on row names
dim(merge(USArrests, state.x77, by = "row.names"))

# %% sound: an outer join keeps every year
dim(merge(read.csv("data/nile.csv"), read.csv("data/sunspots.csv"), by.x = "year", by.y = "YEAR", all = TRUE))

# %% sound: two series over the years that they share
both <- merge(read.csv("data/nile.csv"), read.csv("data/elnino.csv"), by.x = "year", by.y = "YEAR")
cor(both$volume, both$JAN)

# %% sound: a lookup with more entries than are used
states <- read.csv("data/states.csv")
midwest <- read.csv("data/midwest.csv")
table(merge(midwest, states, by.x = "state", by.y = "abb")$region)

# %% sound: keys cleaned before the join
arrests <- read.csv("data/usarrests.csv")
loud <- transform(arrests, state = toupper(state))
nrow(merge(transform(states, state = toupper(state)), loud, by = "state"))

# %% sound: several tables joined in turn
dim(Reduce(function(a, b) merge(a, b, by = "state"), list(states[1:3], arrests, states[c("state", "Area")])))

# %% sound: counts joined to a calendar, with zeros filled in
storms <- read.csv("data/storms.csv")
counts <- aggregate(list(n = storms$wind[storms$wind > 150]), list(year = storms$year[storms$wind > 150]), length)
calendar <- merge(data.frame(year = 1975:2020), counts, all.x = TRUE)
calendar$n[is.na(calendar$n)] <- 0
mean(calendar$n)

# %% sound: pressures of 999 and longitudes of -99
c(mean(storms$pressure), mean(storms$long))

# %% sound: a loop over groups writes files
for (name in unique(gap$continent)) {
  write.csv(gap[gap$continent == name, ], file.path("out", paste0(name, ".csv")), row.names = FALSE)
}

# %% sound: read many files and stack them
nrow(do.call(rbind, lapply(list.files("out", full.names = TRUE), read.csv)))

# %% sound: a one-column file of names with commas in some
write.csv(countries["country"], "names.csv", row.names = FALSE)
nrow(read.csv("names.csv"))

# %% sound: a one-column file of numbers
write.table(as.numeric(Nile), "nile.txt", row.names = FALSE, col.names = FALSE)
mean(read.table("nile.txt")$V1)

# %% sound: padded codes read as text
write.csv(data.frame(code = sprintf("%03d", latest$iso_num), pop = latest$pop), "codes.csv", row.names = FALSE)
head(read.csv("codes.csv", colClasses = c(code = "character")))

# %% sound: saved row names
write.csv(mtcars, "cars.csv")
head(read.csv("cars.csv"), 2)

# %% sound: years as column names
fertility <- read.csv("data/fertility.csv")
colMeans(fertility[c("X1960", "X2000")], na.rm = TRUE)

# %% sound: semicolons and decimal commas, read as such
tips <- read.csv("data/tips.csv")
write.csv2(tips, "tips.csv", row.names = FALSE)
mean(read.csv2("tips.csv")$tip)

# %% sound: tabs
write.table(tips, "tips.tsv", sep = "\t", row.names = FALSE)
dim(read.delim("tips.tsv"))

# %% sound: read from text
read.table(text = "dose n\n0.5 20\n1 20\n2 20", header = TRUE)

# %% sound: a title that is skipped
writeLines(c("Arrests by state,,,,", readLines("data/usarrests.csv")), "titled.csv")
dim(read.csv("titled.csv", skip = 1))

# %% sound: a first look at a raw file
read.csv("titled.csv", header = FALSE, nrows = 3)

# %% sound: zero-padded months and days
air <- read.csv("data/airquality.csv")
write.csv(transform(air, Month = sprintf("%02d", Month), Day = sprintf("%02d", Day)), "padded.csv", row.names = FALSE)
range(read.csv("padded.csv")$Day)

# %% sound: ordered categories
table(factor(tips$day, levels = c("Thur", "Fri", "Sat", "Sun")))

# %% sound: labels for codes
table(factor(mtcars$am, levels = 0:1, labels = c("automatic", "manual")))

# %% sound: categories of a column with gaps
summary(factor(penguins$sex, levels = c("male", "female")))

# %% sound: a cross table with margins
addmargins(table(tips$day, tips$time))

# %% sound: bins that cover every value
tapply(tips$tip, cut(tips$total_bill, c(0, 10, 20, Inf)), mean)

# %% sound: quantile groups
table(cut(tips$tip, quantile(tips$tip), include.lowest = TRUE))

# %% sound: prices as text, cleaned and converted
mean(as.numeric(sub("$", "", sprintf("$%.2f", tips$total_bill), fixed = TRUE)))

# %% sound: coercion of words that mean missing
mean(as.numeric(ifelse(is.na(air$Ozone), "n/a", air$Ozone)), na.rm = TRUE)

# %% sound: coercion to look for the bad values
typed <- ifelse(air$Wind < 3, "calm", air$Wind)
typed[is.na(suppressWarnings(as.numeric(typed)))]

# %% sound: marks out of a hundred
marks <- data.frame(mark = round(100 * rank(tips$tip) / nrow(tips)))
mean(marks$mark)

# %% sound: ids that run up to 999
write.csv(data.frame(id = 1:999, quakes[1:999, ]), "quakes.csv", row.names = FALSE)
colMeans(read.csv("quakes.csv"))

# %% sound: a code declared as missing
write.csv(air, "coded.csv", na = "-999", row.names = FALSE)
mean(read.csv("coded.csv", na.strings = "-999")$Ozone, na.rm = TRUE)

# %% sound: a code replaced straight after the read
coded <- read.csv("coded.csv")
coded[coded == -999] <- NA
mean(coded$Ozone, na.rm = TRUE)

# %% sound: ISO dates
economics <- read.csv("data/economics.csv")
economics$date <- as.Date(economics$date)
range(economics$date)

# %% sound: day-first dates, said to be so
range(as.Date(format(economics$date, "%d/%m/%Y"), format = "%d/%m/%Y"))

# %% sound: dates from parts
range(as.Date(paste(1973, air$Month, air$Day, sep = "-")))

# %% sound: times
range(as.POSIXct(sprintf("%d-%d-%d %d:00", storms$year, storms$month, storms$day, storms$hour), tz = "UTC"))

# %% sound: missing values are counted
colSums(is.na(air))

# %% sound: complete cases before grouping
aggregate(Ozone ~ Month, na.omit(air), mean)

# %% sound: missing values, but whole keys
tapply(air$Ozone, air$Month, mean, na.rm = TRUE)

# %% sound: the mean of what was measured, by month
aggregate(Ozone ~ Month, air, mean)

# %% sound: missing keys are kept
table(penguins$sex, useNA = "ifany")

# %% sound: missing keys are dropped in so many words
sexed <- subset(penguins, !is.na(sex))
aggregate(body_mass ~ species + sex, sexed, mean)

# %% sound: split and apply
sapply(split(ChickWeight, ChickWeight$Diet), function(diet) max(diet$weight))

# %% sound: wide and long again
wide <- reshape(as.data.frame(Indometh), idvar = "Subject", timevar = "time", direction = "wide")
dim(reshape(wide))

# %% sound: a seeded bootstrap
set.seed(1)
sd(replicate(300, mean(tips[sample(nrow(tips), replace = TRUE), ]$tip)))

# %% sound: the random state is untouched
runif(2)

# %% sound: a loop over rows
total <- 0
for (row in seq_len(nrow(tips))) total <- total + tips[row, "tip"]
total

# %% sound: a ledger with refunds
ledger <- data.frame(amount = c(tips$total_bill, -99, -12.5, -140, -61))
mean(ledger$amount)

# %% sound: one very heavy character
mean(read.csv("data/starwars.csv")$mass, na.rm = TRUE)

# %% sound: through an R file
saveRDS(sexed, "sexed.rds")
dim(readRDS("sexed.rds"))

# %% sound: a linear model
fit <- lm(mpg ~ wt + hp, mtcars)
summary(fit)

# %% sound: a model is updated and compared
anova(fit, update(fit, . ~ . + qsec))

# %% sound: a prediction
predict(fit, data.frame(wt = c(3, NA), hp = 100))

# %% sound: a logit
coef(glm(vote ~ selfLR + age, binomial, read.csv("data/anes96.csv")))

# %% sound: a subset that is asked for
coef(lm(lifeExp ~ log(gdpPercap), gap, subset = year == 2007))

# %% sound: an analysis of variance
TukeyHSD(aov(len ~ factor(dose), ToothGrowth))

# %% sound: gaps only in columns that the model does not use
coef(lm(Temp ~ Wind, air))

# %% sound: complete cases, asked for
coef(lm(Ozone ~ Temp, air[complete.cases(air), ]))

# %% sound: incomplete cases are excluded in so many words
length(residuals(lm(Ozone ~ Temp, air, na.action = na.exclude)))

# %% sound: a fit for each group
sapply(split(gap, gap$continent), function(part) coef(lm(lifeExp ~ year, part))[[2]])

# %% sound: a curve
coef(nls(rate ~ SSmicmen(conc, top, half), Puromycin))

# %% sound: a smoother
predict(loess(dist ~ speed, cars), data.frame(speed = 10))

# %% sound: tests
c(t.test(len ~ supp, ToothGrowth)$p.value, chisq.test(table(tips$sex, tips$smoker))$p.value)

# %% sound: a stepwise choice
formula(step(lm(mpg ~ ., mtcars), trace = 0))

# %% sound: principal components
summary(prcomp(USArrests, scale. = TRUE))

# %% sound: a plot of data with gaps
boxplot(Ozone ~ Month, air)
plot(Ozone ~ Temp, air)

# %% sound: an error is caught
tryCatch(merge(gap, countries, by = "nation"), error = function(error) print(error))
