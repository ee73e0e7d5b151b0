# %% setup
from pathlib import Path

import pandas as pd
import polars as pl
import statsmodels.api as sm
import statsmodels.formula.api as smf

air = pd.read_csv("data/airquality.csv")
mid = pd.read_csv("data/midwest.csv")
cars = pd.read_csv("data/mpg.csv")
birds = pd.read_csv("data/penguins.csv")
states = pd.read_csv("data/states.csv")
arrests = pd.read_csv("data/usarrests.csv")
homes = pd.read_csv("data/txhousing.csv")

# %% setup
fips = [f"{s:02d}{c:03d}" for s in range(2, 51) for c in range(13, 141, 2)][:3141]
Path("counties.csv").write_text(
    "id,state,when,temp\n"
    + "".join(
        f"{f},{f[:2]}x,{i % 12 + 1:02d}/{i // 12 % 12 + 1:02d}/2021,{-999 if i % 97 == 0 else 10 + i % 17 / 3:.1f}\n"
        for i, f in enumerate(fips)
    )
)
Path("months.csv").write_text(
    "state,month,rate\n" + "".join(f"{s:02d}x,{m},{m / 7:.2f}\n" for s in range(2, 51) for m in range(48))
)

# %% join-multiplied: four faults in one cell
c = pd.read_csv("counties.csv")
c["when"] = pd.to_datetime(c["when"])
j = c.merge(pd.read_csv("months.csv"), on="state")
print(len(j), j.temp.mean())

# %% join-multiplied: county names repeat across states
mid[["county", "poptotal"]].merge(mid[["county", "area"]], on="county").poptotal.sum()

# %% join-multiplied: on the index
homes.set_index("city")[["sales"]].join(homes[homes.year == 2001].set_index("city")[["median"]]).shape

# %% join-multiplied: missing keys match each other
a = birds.assign(tag=[None if i % 20 == 0 else f"t{i}" for i in range(len(birds))])
a[["tag", "body_mass"]].merge(a[["tag", "island"]], on="tag").shape

# %% join-unmatched: a map with a misspelt key
birds["island"].map({"Biscoe": 1, "Dream": 2, "Torgerson": 3}).mean()

# %% join-unmatched: non-breaking spaces
arrests.assign(state=arrests.state.str.replace(" ", "\xa0")).merge(states, on="state").shape

# %% join-unmatched: floats written as text
left = mid.assign(PID=mid.PID.astype(float).astype(str))[["PID", "area"]]
left.merge(mid.assign(PID=mid.PID.astype(str))[["PID", "poptotal"]], on="PID", how="left").poptotal.sum()

# %% rows-dropped: a crosstab
pd.crosstab(birds.sex, birds.species)

# %% rows-dropped: a generalised linear model
smf.glm("Ozone ~ Wind", air, family=sm.families.Gaussian()).fit().params

# %% rows-dropped: bins that do not cover the range
cars.groupby(pd.cut(cars.hwy, [15, 25, 35]), observed=True).cty.mean()

# %% values-coerced: through apply
t = air[["Wind", "Temp"]].astype(str)
t.loc[::9, "Wind"] = "<2"
t.apply(pd.to_numeric, errors="coerce").mean()

# %% values-coerced: categories that leave one out
pd.Categorical(
    cars["class"], categories=["compact", "midsize", "SUV", "pickup", "minivan", "subcompact", "2seater"]
).isna().sum() * 0

# %% misread: tabs
air.to_csv("tabs.txt", sep="\t", index=False)
pd.read_csv("tabs.txt").shape

# %% misread: a title in a workbook
with pd.ExcelWriter("titled.xlsx") as w:
    air.to_excel(w, startrow=2, index=False)
    w.sheets["Sheet1"]["A1"] = "New York air, 1973"
pd.read_excel("titled.xlsx").shape

# %% sentinel: 99999 among masses
birds.fillna({"body_mass": 99999}).to_csv("mass.csv", index=False)
pd.read_csv("mass.csv").body_mass.mean()

# %% sentinel: -99.9 in Parquet
air.fillna({"Ozone": -99.9}).to_parquet("oz.parquet")
pd.read_parquet("oz.parquet").Ozone.mean()

# %% join-multiplied: polars, on too few keys
h = pl.read_csv("data/txhousing.csv", infer_schema_length=None)
h.select("city", "year", "sales").join(h.select("city", "year", "listings"), on=["city", "year"]).height

# %% join-unmatched: polars, upper case
s = pl.read_csv("data/states.csv")
pl.read_csv("data/usarrests.csv").with_columns(pl.col("state").str.to_uppercase()).join(s, on="state", how="left")[
    "Income"
].mean()

# %% values-coerced: polars, dates
pl.DataFrame({"d": [f"2020-01-{d:02d}" for d in range(1, 25)] + ["25/01/2020"] * 4}).with_columns(
    pl.col("d").str.to_date("%Y-%m-%d", strict=False)
).height

# %% misread: polars, decimal commas
air.to_csv("euro.csv", sep=";", decimal=",", index=False)
pl.read_csv("euro.csv", separator=";").shape

# %% sentinel: polars, -9999
air.fillna({"Solar.R": -9999}).to_csv("sun.csv", index=False)
pl.read_csv("sun.csv")["Solar.R"].mean()

# %% values-coerced: polars, ignore_errors
Path("late.csv").write_text("a,b\n" + "".join(f"{i},{i}\n" for i in range(300)) + "7,n.d.\n" * 20)
pl.read_csv("late.csv", ignore_errors=True)["b"].mean()

# %% sound: group means are joined back
cars.merge(cars.groupby("class").hwy.mean().rename("m").reset_index(), on="class").shape

# %% sound: a subset meets the whole lookup
arrests[arrests.Murder > 10].merge(states, on="state").shape

# %% sound: an inner join as a filter
top = homes.groupby("city").sales.sum().nlargest(5).index.to_frame(index=False)
homes.merge(top, on="city").shape

# %% sound: a lag by a join to itself
y = homes.groupby(["city", "year"], as_index=False).sales.sum()
y.merge(y.assign(year=y.year + 1), on=["city", "year"], how="left", suffixes=("", "_last")).shape

# %% sound: counts are joined and filled with zero
big = mid[mid.poptotal > 1e6].groupby("state").size().rename("n").reset_index()
mid[["state"]].drop_duplicates().merge(big, how="left").fillna({"n": 0})

# %% sound: an anti-join
states.merge(arrests.head(40), on="state", how="left", indicator=True).query("_merge == 'left_only'").shape

# %% sound: prices that end in 99
pd.DataFrame({"price": [199, 249, 299, 499, 999, 999, 799, 149, 999, 1299] * 5}).to_csv("price.csv", index=False)
pd.read_csv("price.csv").price.mean()

# %% sound: percentages with 99
pd.DataFrame({"spo2": [97, 98, 99, 99, 96, 95, 99, 98, 92, 99] * 8}).to_csv("spo2.csv", index=False)
pd.read_csv("spo2.csv").spo2.mean()

# %% sound: American dates with a format
pd.to_datetime(pd.Series(["01/02/2020", "02/02/2020", "03/02/2020"]), format="%m/%d/%Y").max()

# %% sound: codes are declared
pd.read_csv("sun.csv", na_values=[-9999])["Solar.R"].mean()

# %% sound: a fit on complete cases
smf.ols("Ozone ~ Wind", air.dropna(subset=["Ozone"])).fit().nobs

# %% sound: times of day with leading zeros
Path("clock.csv").write_text(
    "month,day,hour,v\n" + "".join(f"{i % 12 + 1:02d},{i % 28 + 1:02d},{i % 24:02d},{i / 3:.2f}\n" for i in range(90))
)
pd.read_csv("clock.csv").v.mean()

# %% sound: a saved index
air.to_csv("indexed.csv")
air.groupby("Month").agg({"Wind": ["mean", "max"]}).to_csv("two.csv")
pd.read_csv("indexed.csv").shape, pd.read_csv("two.csv", header=[0, 1], index_col=0).shape

# %% sound: free text in one column
pd.DataFrame({"remark": ["cold; windy", "warm", "wet; grey; cold", "fine"] * 9}).to_csv("remarks.csv", index=False)
pd.read_csv("remarks.csv").shape

# %% sound: a map with a default
cars.drv.map({"4": "four"}).fillna("two").value_counts()

# %% sound: polars, one to many
h.group_by("city").agg(pl.col("sales").mean()).join(h, on="city").height

# %% sound: polars, semi and anti
h.join(h.head(5), on="city", how="semi").height, h.join(h.head(5), on="city", how="anti").height

# %% sound: polars, missing keys are a group
pl.read_csv("data/penguins.csv").group_by("sex").len().height

# %% sound: polars, identifiers as text
pl.read_csv("counties.csv", schema_overrides={"id": pl.String}, null_values=["-999.0"]).height
