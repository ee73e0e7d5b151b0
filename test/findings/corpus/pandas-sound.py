# %% setup
import io
import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd

Path("out").mkdir()

# %% sound: read a panel
gap = pd.read_csv("data/gapminder.csv")
gap.describe()

# %% sound: one year of it
latest = gap[gap.year == 2007]
latest.nlargest(5, "lifeExp")[["country", "lifeExp"]]

# %% sound: a weighted mean by group
weighted = latest.assign(years=latest.lifeExp * latest["pop"]).groupby("continent")[["years", "pop"]].sum()
weighted.years / weighted["pop"]

# %% sound: many rows to one of a lookup
countries = gap[["country", "continent", "iso_alpha"]].drop_duplicates()
gap[["country", "year", "lifeExp"]].merge(countries, on="country").shape

# %% sound: one row to many
countries.merge(gap[["country", "year", "pop"]], on="country", how="left").shape

# %% sound: join group means back
means = gap.groupby(["continent", "year"], as_index=False).lifeExp.mean()
relative = gap.merge(means, on=["continent", "year"], suffixes=("", "_mean"))
(relative.lifeExp - relative.lifeExp_mean).abs().max()

# %% sound: first year beside last
first = gap.query("year == 1952")[["country", "lifeExp"]]
change = pd.merge(first, latest[["country", "lifeExp"]], on="country", suffixes=("_1952", "_2007"))
change.assign(gain=change.lifeExp_2007 - change.lifeExp_1952).sort_values("gain").head()

# %% sound: an inner join that picks the largest countries
largest = latest.nlargest(10, "pop")[["country"]]
gap.merge(largest, on="country").groupby("year")["pop"].sum()

# %% sound: an inner join with a filtered table
rich = latest.loc[latest.gdpPercap > 20000, ["country", "gdpPercap"]]
gap.merge(rich, on="country", how="inner", suffixes=("", "_now")).year.value_counts().sort_index()

# %% sound: an inner join with a typed list of chosen countries
nordic = pd.DataFrame({"country": ["Norway", "Sweden", "Denmark", "Finland"], "joined_eu": [None, 1995, 1973, 1995]})
gap.merge(nordic, on="country", how="inner").groupby("country").lifeExp.max()

# %% sound: an anti-join with an indicator
marked = countries.merge(rich, on="country", how="left", indicator=True)
marked[marked._merge == "left_only"].continent.value_counts()

# %% sound: a lag by joining on a shifted year
earlier = gap[["country", "year", "lifeExp"]].assign(year=lambda d: d.year + 5)
lagged = gap.merge(earlier, on=["country", "year"], how="left", suffixes=("", "_before"))
(lagged.lifeExp - lagged.lifeExp_before).mean()

# %% sound: a cross join makes a grid
grid = countries[["continent"]].drop_duplicates().merge(pd.DataFrame({"year": [1952, 2007]}), how="cross")
grid.merge(means, on=["continent", "year"], how="left")

# %% sound: a cross join by a constant key
scenarios = pd.DataFrame({"growth": [0.01, 0.02, 0.03], "key": 1})
projected = latest.assign(key=1).merge(scenarios, on="key")
(projected.gdpPercap * (1 + projected.growth) ** 10).groupby(projected.growth).median()

# %% sound: all pairs within a continent
pairs = latest.merge(latest, on="continent", suffixes=("_a", "_b"))
pairs = pairs[pairs.country_a < pairs.country_b]
(pairs.lifeExp_a - pairs.lifeExp_b).abs().groupby(pairs.continent).mean()

# %% sound: a pivot table
gap.pivot_table(index="continent", columns="year", values="lifeExp", aggfunc="median").round(1)

# %% sound: map through a whole lookup
hemisphere = {"Asia": "east", "Europe": "east", "Africa": "east", "Oceania": "east", "Americas": "west"}
gap.continent.map(hemisphere).value_counts()

# %% sound: map a few names and keep the rest
gap.country.map({"Korea, Rep.": "South Korea", "Yemen, Rep.": "Yemen"}).fillna(gap.country).nunique()

# %% sound: map through a Series
gap.country.map(latest.set_index("country").gdpPercap).corr(gap.lifeExp)

# %% sound: join on the index
by_country = gap.groupby("country").lifeExp.agg(["min", "max"])
by_country.join(latest.set_index("country")[["continent", "pop"]]).groupby("continent")["max"].mean()

# %% sound: join a column to an index
gap.join(by_country, on="country").eval("lifeExp / max").min()

# %% sound: bins that cover every value
income = pd.cut(latest.gdpPercap, [0, 1000, 10000, np.inf], labels=["low", "middle", "high"])
pd.crosstab(latest.continent, income)

# %% sound: years as dates
pd.to_datetime(gap.year, format="%Y").dt.year.nunique()

# %% sound: a loop over groups writes files
for continent, part in latest.groupby("continent"):
    part.to_csv(f"out/{continent}.csv", index=False)

# %% sound: read many files and stack them
stacked = pd.concat([pd.read_csv(path) for path in sorted(Path("out").glob("*.csv"))], ignore_index=True)
len(stacked)

# %% sound: a one-column file of names with commas in some
countries[["country"]].to_csv("out/names.csv", index=False)
pd.read_csv("out/names.csv").shape

# %% sound: a one-column file of numbers
latest.lifeExp.to_csv("out/life.csv", index=False)
pd.read_csv("out/life.csv").lifeExp.mean()

# %% sound: padded codes read as text
codes = latest[["country", "iso_num"]].assign(iso_num=latest.iso_num.astype(str).str.zfill(3))
codes.to_csv("out/codes.csv", index=False)
pd.read_csv("out/codes.csv", dtype={"iso_num": str}).head()

# %% sound: a saved index
means.to_csv("out/means.csv")
pd.read_csv("out/means.csv").columns

# %% sound: a table with two header rows
gap.groupby("continent")[["lifeExp", "pop"]].agg(["min", "max"]).to_csv("out/ranges.csv")
pd.read_csv("out/ranges.csv", header=[0, 1], index_col=0)

# %% sound: years as column names
gap.pivot(index="country", columns="year", values="lifeExp").to_csv("out/wide.csv")
pd.read_csv("out/wide.csv").melt(id_vars="country", var_name="year").astype({"year": int}).shape

# %% sound: read tips
tips = pd.read_csv("data/tips.csv")
tips["rate"] = tips.tip / tips.total_bill
tips.groupby(["day", "time"]).rate.agg(["mean", "count"])

# %% sound: ordered categories
tips["day"] = pd.Categorical(tips.day, categories=["Thur", "Fri", "Sat", "Sun"], ordered=True)
tips.groupby("day", observed=True).tip.sum()

# %% sound: a cross table with margins
pd.crosstab(tips.sex, tips.smoker, margins=True, normalize="all")

# %% sound: yes and no as numbers
tips.smoker.map({"Yes": 1, "No": 0}).mean()

# %% sound: quantile groups
tips.groupby(pd.qcut(tips.total_bill, 4), observed=True).rate.median()

# %% sound: a seeded bootstrap
draws = [tips.sample(frac=1, replace=True, random_state=seed).rate.mean() for seed in range(50)]
np.percentile(draws, [2.5, 97.5])

# %% sound: global random state is untouched by filters
np.random.seed(1)
weekend = tips[tips.day.isin(["Sat", "Sun"])].merge(tips.groupby("time", as_index=False).tip.mean(), on="time")
len(weekend), np.random.rand()

# %% sound: a loop over rows
total = 0.0
for i in tips.index:
    total += tips.loc[i, "tip"] / tips["size"][i]
total

# %% sound: semicolons and decimal commas, read as such
tips.to_csv("out/tips_de.csv", sep=";", decimal=",", index=False)
pd.read_csv("out/tips_de.csv", sep=";", decimal=",").total_bill.sum()

# %% sound: tabs
tips.to_csv("out/tips.tsv", sep="\t", index=False)
pd.read_table("out/tips.tsv").shape

# %% sound: prices as text, cleaned and converted
prices = tips.total_bill.map("${:.2f}".format)
pd.to_numeric(prices.str.removeprefix("$"), errors="coerce").sum()

# %% sound: prices that end in 99
catalogue = pd.DataFrame({"price": [49, 99, 149, 199, 299, 399, 499, 699, 999, 999, 1299, 99, 999]})
catalogue.to_csv("out/catalogue.csv", index=False)
pd.read_csv("out/catalogue.csv").price.mean()

# %% sound: marks out of a hundred
marks = pd.DataFrame({"pupil": range(1, 121), "mark": np.random.default_rng(2).integers(40, 101, 120)})
marks.loc[:5, "mark"] = 99
marks.to_csv("out/marks.csv", index=False)
pd.read_csv("out/marks.csv").mark.mean()

# %% sound: ids that run up to 999
pd.DataFrame({"id": range(1, 1000), "x": np.linspace(-99, 99, 999)}).to_csv("out/ids.csv", index=False)
pd.read_csv("out/ids.csv").describe()

# %% sound: ISO dates
stocks = pd.read_csv("data/stocks.csv", parse_dates=["date"], index_col="date")
stocks.pct_change().dropna().std()

# %% sound: resample
stocks.resample("QS").last().round(2)

# %% sound: group by a time grouper
stocks.reset_index().groupby(pd.Grouper(key="date", freq="YS")).AAPL.mean()

# %% sound: month-first dates in which the order is plain
american = stocks.index.strftime("%m/%d/%Y").to_series()
pd.to_datetime(american).dt.month.value_counts().sort_index()

# %% sound: day-first dates, said to be so
economics = pd.read_csv("data/economics.csv", parse_dates=["date"])
european = economics.date.dt.strftime("%d/%m/%Y")
pd.to_datetime(european, dayfirst=True).equals(pd.to_datetime(european, format="%d/%m/%Y"))

# %% sound: month-first dates with a format
pd.to_datetime(economics.date.dt.strftime("%m/%d/%Y"), format="%m/%d/%Y").max()

# %% sound: month names
pd.to_datetime(economics.date.dt.strftime("%d %b %Y")).min()

# %% sound: a join to the nearest earlier date
co2 = pd.read_csv("data/co2.csv", parse_dates=["date"]).dropna()
pd.merge_asof(economics, co2, on="date")[["unemploy", "co2"]].corr()

# %% sound: two series over the years that they share
nile = pd.read_csv("data/nile.csv")
sun = pd.read_csv("data/sunspots.csv").rename(columns=str.lower)
nile.merge(sun, on="year").corr()

# %% sound: an outer join keeps every year
nile.merge(sun, on="year", how="outer").isna().sum()

# %% sound: real negative values
macro = pd.read_csv("data/macrodata.csv")
macro[["infl", "realint"]].agg(["min", "mean", "max"])

# %% sound: dates from parts
macro.index = pd.to_datetime({"year": macro.year, "month": macro.quarter * 3, "day": 1})
macro.realgdp.pct_change(4).loc["2008":].round(3)

# %% sound: negative latitudes
quakes = pd.read_csv("data/quakes.csv")
quakes.groupby(quakes.depth // 100).agg(lat=("lat", "mean"), mag=("mag", "max"))

# %% sound: pressures of 999 and longitudes of -99
storms = pd.read_csv("data/storms.csv")
storms[["pressure", "long"]].mean()

# %% sound: hurricanes only, by category
storms[storms.status == "hurricane"].groupby("category").wind.mean()

# %% sound: peak of each storm joined back
peaks = storms.groupby(["name", "year"]).wind.max().rename("peak").reset_index()
storms.merge(peaks, on=["name", "year"], validate="many_to_one").query("wind == peak").shape

# %% sound: counts joined to a calendar, with zeros filled in
majors = storms[storms.wind >= 130].groupby("year").name.nunique().rename("majors").reset_index()
calendar = pd.DataFrame({"year": range(1975, 2021)})
calendar.merge(majors, on="year", how="left").fillna({"majors": 0}).majors.mean()

# %% sound: missing values are counted
penguins = pd.read_csv("data/penguins.csv")
penguins.isna().sum()

# %% sound: dropna before grouping
penguins.dropna(subset=["sex"]).groupby(["species", "sex"]).body_mass.mean()

# %% sound: missing keys are kept
penguins.groupby("sex", dropna=False).size()

# %% sound: missing keys are dropped in so many words
penguins.groupby("sex", dropna=True).bill_len.mean()

# %% sound: missing values, but whole keys
penguins.groupby("island").flipper_len.describe()

# %% sound: missing keys get a name
pd.crosstab(penguins.species, penguins.sex.fillna("unknown"))

# %% sound: fill by the group's median
penguins.body_mass.fillna(penguins.groupby("species").body_mass.transform("median")).mean()

# %% sound: map leaves missing values missing
penguins.sex.map({"male": "M", "female": "F"}).value_counts(dropna=False)

# %% sound: categories of a column with gaps
penguins.sex.astype(pd.CategoricalDtype(["female", "male"])).cat.codes.value_counts()

# %% sound: drop rows in place
complete = penguins.copy()
complete.dropna(inplace=True)
complete.drop_duplicates(inplace=True)
complete.pivot_table(index="species", columns="sex", values="bill_dep")

# %% sound: coercion that changes nothing
air = pd.read_csv("data/airquality.csv")
air.apply(pd.to_numeric, errors="coerce").mean()

# %% sound: a code declared as missing
air.fillna(-999).to_csv("out/air_coded.csv", index=False)
pd.read_csv("out/air_coded.csv", na_values=[-999]).Ozone.mean()

# %% sound: a code replaced straight after the read
coded = pd.read_csv("out/air_coded.csv").replace(-999, np.nan)
coded["Solar.R"].mean()

# %% sound: coercion of words that mean missing
worded = air.Ozone.map(lambda value: "n/a" if pd.isna(value) else str(value))
pd.to_numeric(worded, errors="coerce").mean()

# %% sound: coercion of blanks
pd.to_numeric(air["Solar.R"].map(lambda value: "" if pd.isna(value) else str(value)), errors="coerce").count()

# %% sound: coercion to look for the bad values
entered = air.Wind.astype(str).where(air.Wind > 3, "calm")
entered[pd.to_numeric(entered, errors="coerce").isna()].value_counts()

# %% sound: zero-padded months and days
air.assign(Month=air.Month.map("{:02}".format), Day=air.Day.map("{:02}".format)).to_csv("out/padded.csv", index=False)
pd.read_csv("out/padded.csv").groupby("Month").Temp.mean()

# %% sound: a title that is skipped
Path("out/titled.csv").write_text("New York air quality, 1973\n\n" + air.to_csv(index=False))
pd.read_csv("out/titled.csv", skiprows=2).shape

# %% sound: a first look at a raw file
pd.read_csv("out/titled.csv", header=None, nrows=1)

# %% sound: a workbook
with pd.ExcelWriter("out/book.xlsx") as book:
    air.to_excel(book, sheet_name="air", index=False)
    nile.to_excel(book, sheet_name="nile", index=False, startrow=2)
pd.read_excel("out/book.xlsx").shape, pd.read_excel("out/book.xlsx", sheet_name="nile", header=2).shape

# %% sound: read in chunks
sum(len(chunk[chunk.wind > 100]) for chunk in pd.read_csv("data/storms.csv", chunksize=5000))

# %% sound: read from an open file
with open("data/mtcars.csv") as file:
    cars = pd.read_csv(file, index_col="model")
    print(file.tell())
cars.groupby("cyl").mpg.mean()

# %% sound: read from text
doses = pd.read_csv(io.StringIO("dose,label\n0.5,low\n1,medium\n2,high\n4,unused\n"))
teeth = pd.read_csv("data/toothgrowth.csv")
teeth.merge(doses, on="dose").groupby(["label", "supp"]).len.mean()

# %% sound: a one-to-one join of states
states = pd.read_csv("data/states.csv")
arrests = pd.read_csv("data/usarrests.csv")
states.merge(arrests, on="state", validate="1:1").groupby("region").Assault.mean()

# %% sound: a lookup with more entries than are used
midwest = pd.read_csv("data/midwest.csv")
counties = midwest.merge(states[["abb", "region", "Income"]], left_on="state", right_on="abb")
counties.groupby("abb").poptotal.sum()

# %% sound: the lookup on the left
states[["abb", "Area"]].merge(midwest, left_on="abb", right_on="state").groupby("abb").size()

# %% sound: keys cleaned before the join
shouted = arrests.assign(state=arrests.state.str.upper() + " ")
states.merge(shouted.assign(state=shouted.state.str.strip().str.title()), on="state").shape

# %% sound: an anti-join with isin
crime = pd.read_csv("data/statecrime.csv")
crime[~crime.state.isin(states.state)].state

# %% sound: a many-to-many join, declared
mpg = pd.read_csv("data/mpg.csv")
old, new = mpg[mpg.year == 1999], mpg[mpg.year == 2008]
versions = old.merge(new, on="model", validate="many_to_many")
(versions.hwy_y - versions.hwy_x).mean()

# %% sound: each chick has many weighings
chicks = pd.read_csv("data/chickweight.csv")
hatched = chicks[chicks.Time == 0][["Chick", "weight"]].rename(columns={"weight": "at_birth"})
growth = hatched.merge(chicks, on="Chick")
(growth.weight / growth.at_birth).groupby(growth.Diet).max()

# %% sound: those who completed the study
finished = chicks[chicks.Time == 21]
hatched.merge(finished, on="Chick").eval("weight - at_birth").mean()

# %% sound: a wide table with empty columns
fertility = pd.read_csv("data/fertility.csv").dropna(axis=1, how="all")
long = fertility.melt(id_vars="Country Code", value_vars=["1960", "2010"], var_name="year").dropna()
long.groupby("year").value.mean()

# %% sound: lists with commas in a text column
wars = pd.read_csv("data/starwars.csv")
wars.assign(colour=wars.skin_color.str.split(", ")).explode("colour").colour.value_counts().head()

# %% sound: one very heavy character
wars.mass.agg(["mean", "median", "max"])

# %% sound: thousands separators, read as such
states.assign(Area=states.Area.map("{:,}".format)).to_csv("out/areas.csv", index=False)
pd.read_csv("out/areas.csv", thousands=",").Area.sum()

# %% sound: through SQL
connection = sqlite3.connect(":memory:")
mpg.to_sql("mpg", connection, index=False)
thrifty = pd.read_sql("select manufacturer, avg(hwy) as hwy from mpg group by 1 having avg(hwy) > 25", connection)
connection.close()
thrifty

# %% sound: through Parquet
housing = pd.read_csv("data/txhousing.csv")
housing.to_parquet("out/housing.parquet")
pd.read_parquet("out/housing.parquet").groupby("year").sales.sum().tail()

# %% sound: keep the groups that are whole
whole = housing.groupby("city").filter(lambda city: city.sales.notna().all())
whole.city.nunique()


# %% sound: a pipeline of the user's functions
def recent(table):
    return table.query("year >= 2010")


def ranked(table, by):
    return table.groupby("city")[by].sum().sort_values(ascending=False).head(3)


housing.pipe(recent).pipe(ranked, "volume")


# %% sound: query with a local variable
def above(table, limit):
    return table.query("sales > @limit")


len(above(housing, 5000))

# %% sound: assign through loc
votes = pd.read_csv("data/election.csv")
votes.loc[votes.result == "majority", "safe"] = True
votes.safe.notna().sum()

# %% sound: side by side
pd.concat([votes.groupby("winner").total.sum(), votes.winner.value_counts()], axis=1)

# %% sound: shares within each group
mpg.groupby("class").drv.value_counts(normalize=True).unstack(fill_value=0).round(2)

# %% sound: the best of each group, found again by a join
best = mpg.groupby("class", as_index=False).hwy.max()
mpg.merge(best, on=["class", "hwy"])[["class", "model"]]

# %% sound: a right join keeps the detail
arrests.merge(states[states.region == "South"], on="state", how="right").Rape.mean()

# %% sound: parts of text with commas
places = midwest.county.str.title() + ", " + midwest.state
places.rename("place").to_csv("out/places.csv", index=False)
pd.read_csv("out/places.csv").place.str.split(", ", expand=True).nunique()

# %% sound: times of day and version numbers
log = pd.read_csv(io.StringIO("time,version,share\n09:30,1.10,0.5\n10:05,1.2,0.25\n08:00,2.0,0\n"))
pd.to_timedelta(log.time + ":00").max()

# %% sound: a ledger with refunds
ledger = pd.DataFrame({"amount": [120, -45, 310, -99, 75, -260, 999, 1480, -999, -1320, 88, 640]})
ledger.amount.sum()

# %% sound: a rolling mean
economics.set_index("date").unemploy.rolling(12).mean().dropna().idxmax()

# %% sound: two surveys stacked, then told apart
both = pd.concat([old, new], keys=["old", "new"], names=["survey", "row"])
both.groupby(level="survey").cty.mean()
