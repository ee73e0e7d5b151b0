# %% setup
suppressPackageStartupMessages({
  library(dplyr)
  library(readr)
})
options(readr.show_col_types = FALSE, dplyr.summarise.inform = FALSE)
dir.create("out")

# %% sound: read a panel
gap <- read_csv("data/gapminder.csv")
glimpse(gap)

# %% sound: one year of it
latest <- gap |> filter(year == 2007)
latest |> slice_max(lifeExp, n = 5)

# %% sound: a weighted mean by group
latest %>% group_by(continent) %>% summarise(years = weighted.mean(lifeExp, pop))

# %% sound: many rows to one of a lookup
countries <- distinct(gap, country, continent, iso_alpha)
gap |> select(country, year, lifeExp) |> left_join(countries, by = "country") |> dim()

# %% sound: one row to many, by the common columns
countries |> inner_join(select(gap, country, year, pop)) |> dim()

# %% sound: join group means back
means <- summarise(gap, mean = mean(lifeExp), .by = c(continent, year))
gap |> left_join(means, join_by(continent, year)) |> summarise(max(abs(lifeExp - mean)))

# %% sound: an inner join that picks the largest countries
gap |> inner_join(latest |> slice_max(pop, n = 10) |> select(country), by = "country") |> count(year)

# %% sound: an inner join with a filtered table
rich <- latest |> filter(gdpPercap > 20000) |> select(country, now = gdpPercap)
inner_join(gap, rich, by = "country") |> nrow()

# %% sound: an inner join that leaves out one continent
inner_join(gap, filter(countries, continent != "Oceania"), by = "country") |> nrow()

# %% sound: a semi-join and an anti-join
c(nrow(semi_join(gap, rich, by = "country")), nrow(anti_join(gap, rich, by = "country")))

# %% sound: a left join marks a chosen few
countries |> left_join(mutate(rich, rich = TRUE), by = "country") |> mutate(rich = coalesce(rich, FALSE)) |> count(rich)

# %% sound: a lag by joining on a shifted year
earlier <- transmute(gap, country, year = year + 5, before = lifeExp)
gap |> left_join(earlier, by = c("country", "year")) |> summarise(mean(lifeExp - before, na.rm = TRUE))

# %% sound: a lag within groups
gap |> group_by(country) |> mutate(gain = lifeExp - lag(lifeExp)) |> ungroup() |> slice_min(gain, n = 3)

# %% sound: a cross join
cross_join(countries, tibble(year = c(2010, 2020))) |> nrow()

# %% sound: a many-to-many join, declared
inner_join(countries, latest, by = "continent", relationship = "many-to-many") |> nrow()

# %% sound: a join to the nearest earlier date
economics <- read_csv("data/economics.csv")
read_csv("data/co2.csv") |> left_join(economics, join_by(closest(date >= date))) |> dim()

# %% sound: a join on ranges
bands <- tibble(low = c(0, 50, 70), high = c(50, 70, 100), band = c("low", "middle", "high"))
latest |> left_join(bands, join_by(between(lifeExp, low, high))) |> count(band)

# %% sound: a full join keeps every year
full_join(read_csv("data/nile.csv"), read_csv("data/sunspots.csv"), by = c(year = "YEAR")) |> dim()

# %% sound: the lookup on the left
states <- read_csv("data/states.csv")
midwest <- read_csv("data/midwest.csv")
states |> inner_join(midwest, by = c(abb = "state")) |> count(region)

# %% sound: a right join keeps the detail
states |> right_join(midwest, by = c(abb = "state")) |> nrow()

# %% sound: a one-to-one join of states
states |> left_join(read_csv("data/usarrests.csv"), by = "state") |> summarise(cor(Murder.x, Murder.y))

# %% sound: the peak of each storm joined back
storms <- read_csv("data/storms.csv")
peaks <- storms |> group_by(name, year) |> summarise(peak = max(wind))
storms |> left_join(peaks, by = c("name", "year")) |> filter(wind == peak) |> nrow()

# %% sound: the best of each group, found again by a join
mpg <- read_csv("data/mpg.csv")
mpg |> inner_join(summarise(mpg, hwy = max(hwy), .by = class), by = c("class", "hwy")) |> nrow()

# %% sound: counts joined to a calendar, with zeros filled in
strong <- storms |> filter(wind > 150) |> count(year)
tibble(year = 1975:2020) |> left_join(strong, by = "year") |> mutate(n = coalesce(n, 0L)) |> summarise(mean(n))

# %% sound: pressures of 999
storms |> group_by(status) |> summarise(mean(pressure), median(long))

# %% sound: missing keys are a group of their own
sleep <- read_csv("data/msleep.csv")
sleep |> group_by(vore) |> summarise(mean(sleep_total))

# %% sound: missing keys in a join stay missing
diets <- tibble(vore = c("carni", "herbi", "insecti", "omni"), meat = c(TRUE, FALSE, TRUE, TRUE))
sleep |> left_join(diets, by = "vore") |> count(meat)

# %% sound: a filter on a column with gaps
sleep |> filter(brainwt > 0.1) |> pull(name)

# %% sound: counts and shares
tips <- read_csv("data/tips.csv")
tips |> count(day, time) |> mutate(share = n / sum(n))

# %% sound: ordered categories
tips |> mutate(day = factor(day, c("Thur", "Fri", "Sat", "Sun"))) |> count(day)

# %% sound: cases
tips |> mutate(party = case_when(size <= 2 ~ "small", size <= 4 ~ "middle", .default = "large")) |> count(party)

# %% sound: every column at once
tips |> summarise(across(where(is.numeric), mean))

# %% sound: prices as text
tips |> mutate(price = parse_number(sprintf("$%.2f", total_bill))) |> summarise(mean(price))

# %% sound: a seeded sample
set.seed(2)
tips |> slice_sample(n = 3)

# %% sound: two surveys stacked
bind_rows(lunch = filter(tips, time == "Lunch"), dinner = filter(tips, time == "Dinner"), .id = "survey") |> count(survey)

# %% sound: keep the groups that are whole
ChickWeight |> as_tibble() |> group_by(Chick) |> filter(n() == 12) |> n_groups()

# %% sound: a function of the user's
mean_by <- function(table, key, value) table |> group_by({{ key }}) |> summarise(mean = mean({{ value }}))
mean_by(mpg, drv, hwy)

# %% sound: a fit for each group
gap |> group_by(continent) |> summarise(slope = coef(lm(lifeExp ~ year))[[2]])

# %% sound: complete cases, then a fit
penguins |> filter(!is.na(sex)) |> lm(body_mass ~ sex + species, data = _) |> coef()

# %% sound: write and read again
write_csv(means, "out/means.csv")
read_csv("out/means.csv") |> dim()

# %% sound: padded codes stay text
latest |> transmute(code = sprintf("%03d", iso_num), pop) |> write_csv("out/codes.csv")
read_csv("out/codes.csv") |> head(3)

# %% sound: semicolons and decimal commas, read as such
write_csv2(tips, "out/tips.csv")
read_csv2("out/tips.csv") |> summarise(mean(tip))

# %% sound: tabs
write_tsv(midwest, "out/midwest.tsv")
read_tsv("out/midwest.tsv") |> dim()

# %% sound: thousands separators, read as such
midwest |> transmute(county, people = format(poptotal, big.mark = ",", trim = TRUE)) |> write_csv("out/people.csv")
read_csv("out/people.csv") |> summarise(sum(people))

# %% sound: a code declared as missing
write_csv(airquality, "out/air.csv", na = "-999")
read_csv("out/air.csv", na = "-999") |> summarise(mean(Ozone, na.rm = TRUE))

# %% sound: a code replaced straight after the read
air <- read_csv("out/air.csv") |> mutate(across(everything(), function(x) na_if(x, -999)))
summarise(air, mean(Ozone, na.rm = TRUE))

# %% sound: types that are given
read_csv("data/toothgrowth.csv", col_types = "dfd") |> count(supp)

# %% sound: a wide table with empty columns
read_csv("data/fertility.csv") |> dim()

# %% sound: lists with commas in a text column
read_csv("data/starwars.csv") |> count(skin_color, sort = TRUE) |> head(3)

# %% sound: read with data.table
housing <- data.table::fread("data/txhousing.csv")
housing[year == 2010, list(sales = sum(sales, na.rm = TRUE)), by = city][1:3]

# %% sound: a data.table is changed in place and saved
housing[, price := volume / sales]
data.table::fwrite(housing, "out/housing.csv")

# %% sound: a plot
ggplot2::ggplot(mpg, ggplot2::aes(displ, hwy, colour = drv)) + ggplot2::geom_point() + ggplot2::geom_smooth(method = "lm")

# %% sound: an error is caught
tryCatch(left_join(gap, countries, by = "nation"), error = function(error) cat(conditionMessage(error)))
