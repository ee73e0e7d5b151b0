# %% setup
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf

names = "airquality chickweight diabetes economics gapminder grunfeld midwest mpg msleep penguins quakes states tips"
air, chicks, diabetes, economics, gap, firms, midwest, mpg, sleep, penguins, quakes, states, tips = (
    pd.read_csv(f"data/{name}.csv") for name in names.split()
)
arrests, crime, housing = (pd.read_csv(f"data/{name}.csv") for name in ("usarrests", "statecrime", "txhousing"))
latest = gap[gap.year == 2007]
months = pd.to_datetime(economics.date)

# %% join-multiplied: the year is left out of the key
gap[["country", "year", "lifeExp"]].merge(gap[["country", "year", "pop"]], on="country")["pop"].sum()

# %% join-multiplied: counties joined by state
pd.merge(midwest[["county", "state", "poptotal"]], midwest[["state", "percollege"]], on="state").poptotal.sum()

# %% join-multiplied: two rows of a lookup are entered twice
regions = pd.concat([states, states[states.abb.isin(["IL", "OH"])]])[["abb", "region"]]
midwest.merge(regions, left_on="state", right_on="abb", how="left").poptotal.sum()

# %% join-multiplied: a repeated row in a one-to-one join
states.merge(pd.concat([arrests, arrests.iloc[[4]]]), on="state").Population.sum()

# %% join-multiplied: a join on an index that repeats
firms.set_index("firm")[["invest"]].join(firms.set_index("firm")[["capital"]]).invest.sum()

# %% join-multiplied: county names are not unique
midwest[["county", "poptotal"]].merge(midwest[["county", "area"]]).poptotal.sum()

# %% join-multiplied: missing keys match each other
status = pd.DataFrame({"conservation": [*sleep.conservation.dropna().unique(), None, None], "rank": range(8)})
sleep.merge(status, on="conservation").sleep_total.mean()

# %% join-unmatched: capitals on one side
states.merge(arrests.assign(state=arrests.state.str.upper()), on="state").shape

# %% join-unmatched: trailing spaces in some keys
spaced = latest.assign(country=latest.country.where(latest.continent != "Europe", latest.country + " "))
gap.merge(spaced[["country", "iso_alpha"]], on="country", how="left").shape

# %% join-unmatched: zeros on one side
padded = latest.assign(code=latest.iso_num.astype(str).str.zfill(3)).drop_duplicates("code")[["code", "continent"]]
gap.assign(code=gap.iso_num.astype(str)).merge(padded, on="code").shape

# %% join-unmatched: the District of Columbia is no state
crime.merge(states, on="state").violent.mean()

# %% join-unmatched: countries are named differently
fertility = pd.read_csv("data/fertility.csv")[["Country Name", "2007"]]
latest.merge(fertility, left_on="country", right_on="Country Name", how="left")["2007"].mean()

# %% join-unmatched: numbers looked up among text
chicks.Diet.map({"1": "control", "2": "low", "3": "medium", "4": "high"}).value_counts()

# %% join-unmatched: a lookup lacks one spelling
tips.day.map({"Thu": 4, "Fri": 5, "Sat": 6, "Sun": 7}).mean()

# %% join-unmatched: a lookup lacks a class
sizes = pd.DataFrame({"seats": [2, 4, 5, 7, 3, 5]}, index=["2seater", "compact", "midsize", "minivan", "pickup", "suv"])
mpg.join(sizes, on="class").seats.mean()

# %% rows-dropped: missing group keys
sleep.groupby("vore").sleep_total.mean()

# %% rows-dropped: one of two keys is missing
penguins.groupby(["species", "sex"]).size()

# %% rows-dropped: a pivot table
sleep.pivot_table(index="conservation", values="bodywt", aggfunc="sum")

# %% rows-dropped: a cross table
pd.crosstab(penguins.island, penguins.sex)

# %% rows-dropped: bins that leave out the oldest
diabetes.groupby(pd.cut(diabetes.age, [20, 40, 60]), observed=True).target.mean()

# %% rows-dropped: a formula
smf.ols("Ozone ~ Temp + Wind", air).fit().params

# %% rows-dropped: a logit
smf.logit("I((sleep_total > 10) * 1) ~ brainwt", sleep).fit(disp=0).params

# %% rows-dropped: arrays
sm.OLS(housing.sales, sm.add_constant(housing.listings), missing="drop").fit().params

# %% rows-dropped: a generalised linear model
sm.GLM.from_formula("body_mass ~ sex + bill_len", penguins).fit().params

# %% values-coerced: thousands separators
pd.to_numeric(midwest.popblack.map("{:,}".format), errors="coerce").mean()

# %% values-coerced: values below a limit
ozone = air.Ozone.dropna().map(lambda value: "<10" if value < 10 else str(value))
pd.to_numeric(ozone, errors="coerce").mean()

# %% values-coerced: two formats of date
mixed = economics.date.where(months.dt.year < 2000, months.dt.strftime("%b %d, %Y"))
pd.to_datetime(mixed, errors="coerce").max()

# %% values-coerced: a category is misspelt
pd.Categorical(tips.day, categories=["Thu", "Fri", "Sat", "Sun"]).value_counts()

# %% values-coerced: a category is forgotten
mpg.drv.astype(pd.CategoricalDtype(["f", "r"])).value_counts()

# %% values-coerced: every column at once
typed = quakes[["mag", "depth"]].astype(str)
typed.loc[::50, "depth"] += " km"
typed.apply(pd.to_numeric, errors="coerce").mean()

# %% misread: semicolons
quakes.to_csv("quakes.csv", sep=";", index=False)
pd.read_csv("quakes.csv").shape

# %% misread: commas read as tabs
pd.read_table("data/iris.csv").shape

# %% misread: a title in a CSV file
Path("arrests.csv").write_text("Arrests by state in 1973,,,,\n" + arrests.to_csv(index=False))
pd.read_csv("arrests.csv").shape

# %% misread: a title in a workbook
with pd.ExcelWriter("firms.xlsx") as book:
    firms.to_excel(book, index=False, startrow=2)
    book.sheets["Sheet1"]["A1"] = "Investment by firm"
pd.read_excel("firms.xlsx").shape

# %% misread: decimal commas
tips.to_csv("tips.csv", sep=";", decimal=",", index=False)
pd.read_csv("tips.csv", sep=";").total_bill.max()

# %% misread: day-first dates, converted
pd.to_datetime(months.dt.strftime("%d/%m/%Y")).dt.month.value_counts()

# %% misread: day-first dates, parsed in the read
economics.assign(date=months.dt.strftime("%d.%m.%Y")).to_csv("economics.csv", index=False)
pd.read_csv("economics.csv", parse_dates=["date"]).date.max()

# %% misread: leading zeros
midwest.assign(fips=midwest.PID.map("{:05}".format))[["fips", "county"]].to_csv("fips.csv", index=False)
pd.read_csv("fips.csv").fips.head()

# %% sentinel: -999 for missing ozone
air.fillna(-999).to_csv("air.csv", index=False)
pd.read_csv("air.csv").Ozone.mean()

# %% sentinel: 9999 for a missing length
penguins.fillna({"flipper_len": 9999}).to_csv("penguins.csv", index=False)
pd.read_csv("penguins.csv").flipper_len.mean()

# %% sentinel: -99.99 for missing carbon dioxide
pd.read_csv("data/co2.csv").fillna(-99.99).to_parquet("co2.parquet")
pd.read_parquet("co2.parquet").co2.mean()

# %% sentinel: 999 for an unknown age, in a table that no file gave
patients = diabetes.assign(age=np.where(diabetes.index % 40 == 0, 999, diabetes.age))
patients.age.mean()

# %% sentinel: 99 for a refusal, on a scale of seven
anes = pd.read_csv("data/anes96.csv")
anes.loc[::30, "selfLR"] = 99
anes.to_csv("anes.csv", index=False)
pd.read_csv("anes.csv").groupby("vote").selfLR.mean()
