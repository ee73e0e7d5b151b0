# %% setup
suppressPackageStartupMessages(library(dplyr))
options(readr.show_col_types = FALSE)
chicks <- read.csv("data/chickweight.csv")
firms <- read.csv("data/grunfeld.csv")
stars <- read.csv("data/starwars.csv", na.strings = "")
patients <- data.frame(id = 1:442, read.csv("data/diabetes.csv"))
housing <- read.csv("data/txhousing.csv")

# %% join-multiplied: two tables of data.table
a <- data.table::as.data.table(firms[c("firm", "invest")])
nrow(merge(a, data.table::as.data.table(firms[c("firm", "value")]), by = "firm", allow.cartesian = TRUE))

# %% join-multiplied: a table is joined to itself, and the time is forgotten
sum(merge(chicks, chicks, by = "Chick")$weight.x)

# %% join-multiplied: a small lookup has a row twice
diets <- data.frame(Diet = c(1, 2, 3, 3, 4), feed = c("plain", "low", "medium", "middle", "high"))
chicks %>% left_join(diets) %>% nrow()

# %% join-multiplied: in a function of the user's
with_target <- function(table) left_join(table, patients[c(1:442, 7, 9), c("id", "target")], by = "id")
nrow(with_target(patients[c("id", "age")]))

# %% join-unmatched: some patients have no laboratory values
labs <- data.frame(id = 1:400, glucose = patients$s6[1:400])
nrow(merge(patients, labs, by = "id"))

# %% join-unmatched: a right join
right_join(data.frame(Diet = 1:3, feed = c("plain", "low", "medium")), chicks, by = "Diet") |> count(feed)

# %% join-unmatched: the second table is the one that loses rows
weights <- data.frame(firm = setdiff(firms$firm, "IBM"), weight = 1:10)
nrow(inner_join(weights, firms, by = "firm"))

# %% join-unmatched: a factor against text in capitals
nrow(merge(iris, data.frame(Species = c("Setosa", "versicolor", "virginica"), colour = 1:3)))

# %% join-unmatched: a named vector lacks a key
feeds <- c(herbi = "plants", carni = "meat", omni = "both")
table(feeds[ggplot2::msleep$vore])

# %% rows-dropped: xtabs
xtabs(mass ~ gender, stars)

# %% rows-dropped: by
by(stars$height, stars$gender, max, na.rm = TRUE)

# %% rows-dropped: split
sapply(split(stars, stars$species), nrow) |> sum()

# %% rows-dropped: a formula in a variable, inside lapply
fits <- lapply(list(sales ~ listings, sales ~ inventory), lm, data = housing)

# %% rows-dropped: a piped fit
stars |> lm(mass ~ height, data = _) |> coef()

# %% rows-dropped: principal components
prcomp(~ Ozone + Solar.R + Wind, airquality)$sdev

# %% values-coerced: within a table
typed <- data.frame(dose = c(ToothGrowth$dose, "0,5", "1,0"))
typed <- transform(typed, amount = as.numeric(dose))

# %% values-coerced: across
mutate(data.frame(size = c(trees$Height, "tall")), across(everything(), as.integer)) |> nrow()

# %% values-coerced: cleaned, and not enough
prices <- data.frame(price = sprintf("$%s", format(housing$median[1:50], big.mark = ",", trim = TRUE)))
prices$price <- as.numeric(sub("$", "", prices$price, fixed = TRUE))

# %% values-coerced: day-first dates with a month-first format
sum(is.na(as.Date(format(as.Date("1973-05-01") + 0:152, "%d/%m/%Y"), "%m/%d/%Y")))

# %% values-coerced: readr's parser
mean(readr::parse_double(c(women$height, "5 ft")), na.rm = TRUE)

# %% misread: tabs read as commas
write.table(chicks, "chicks.txt", sep = "\t", row.names = FALSE, quote = FALSE)
dim(read.csv("chicks.txt"))

# %% misread: a title without commas
writeLines(c("Investment by firm", readLines("data/grunfeld.csv")), "titled.csv")
dim(readr::read_csv("titled.csv"))

# %% misread: semicolons and decimal commas, read with commas
write.csv2(iris, "iris.csv", row.names = FALSE)
dim(readr::read_csv("iris.csv"))

# %% misread: zeros in a file that Excel saved
writeBin(charToRaw(paste0("\ufeffzip,n\r\n", paste0(sprintf("%05d,1\r\n", chicks$weight * 90), collapse = ""))), "zip.csv")
head(read.csv("zip.csv"), 2)

# %% sentinel: in a pipeline's mean
data.frame(temp = replace(airquality$Temp, c(3, 50), -9999)) |> summarise(mean(temp))

# %% sentinel: in a fit
rain <- data.frame(depth = replace(as.numeric(Nile), c(5, 9), -999), year = 1:100)
coef(lm(depth ~ year, rain))

# %% sentinel: in a grouped mean of base R
coded <- transform(chicks, weight = replace(weight, c(10, 200), -999))
aggregate(weight ~ Diet, coded, mean)

# %% sound: each patient has a few visits
visits <- data.frame(id = rep(1:442, 1 + patients$age %% 3), cost = 10)
nrow(left_join(patients, visits, by = "id"))

# %% sound: a baseline is joined back
baseline <- chicks |> filter(Time == 0) |> select(Chick, start = weight)
chicks |> left_join(baseline, by = "Chick") |> summarise(mean(weight - start))

# %% sound: those who completed the study
done <- chicks |> count(Chick) |> filter(n == 12)
nrow(inner_join(chicks, done, by = "Chick"))

# %% sound: groups that are large enough, found by a summary
large <- housing |> filter(sales > 100) |> distinct(city)
nrow(inner_join(housing, large, by = "city"))

# %% sound: a left join looks for those without a match
left_join(patients, labs, by = "id") |> filter(is.na(glucose)) |> nrow()

# %% sound: an empty table
nrow(merge(patients[0, ], labs))

# %% sound: a matrix and a vector
c(dim(merge(as.matrix(BOD), BOD)), nrow(merge(1:3, 1:2)))

# %% sound: columns by number
nrow(merge(patients[1:2], patients[c(1, 3)], by.x = 1, by.y = 1))

# %% sound: a factor of codes as numbers
mean(as.numeric(as.character(factor(chicks$Diet))))

# %% sound: a time series is aggregated
aggregate(AirPassengers, FUN = sum)

# %% sound: a formula second, as a pipe gives it
chicks |> aggregate(weight ~ Diet, FUN = median)

# %% sound: the sum of all columns
aggregate(. ~ Species, iris, sum)

# %% sound: a table of a data frame
table(mtcars[c("cyl", "am")])

# %% sound: a header row with one name less
write.table(mtcars, "cars.txt")
dim(read.table("cars.txt"))

# %% sound: a compressed file through a connection
write.csv(firms, gzfile("firms.csv.gz"), row.names = FALSE)
dim(read.csv(gzfile("firms.csv.gz")))

# %% sound: a correlation matrix is saved and read
write.csv(cor(trees), "cor.csv")
read.csv("cor.csv", row.names = 1)

# %% sound: a file of sentences
writeLines(c("note", paste0("\"Seen at ", 1:20, ", then lost\"")), "notes.csv")
nrow(read.csv("notes.csv"))

# %% sound: a simulation
set.seed(3)
mean(replicate(50, mean(rnorm(30))))

# %% sound: differences, with a first value that is missing
chicks |> mutate(gain = weight - lag(weight), .by = Chick) |> summarise(mean(gain, na.rm = TRUE))

# %% sound: dates from numbers and from times
c(as.Date(19000), as.Date(as.POSIXct("2020-03-01 12:00", tz = "UTC")))

# %% sound: a few levels are picked for a plot
levels(factor(stars$eye_color, levels = sort(unique(stars$eye_color))))

# %% sound: a paired test
t.test(extra ~ group, datasets::sleep)$p.value
