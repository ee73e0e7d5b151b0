# %% setup
from pathlib import Path

import polars as pl
import statsmodels.formula.api as smf

names = "airquality chickweight economics gapminder midwest msleep penguins quakes statecrime states tips usarrests"
air, chicks, economics, gap, midwest, sleep, penguins, quakes, crime, states, tips, arrests = (
    pl.read_csv(f"data/{name}.csv", infer_schema_length=None) for name in names.split()
)

# %% join-multiplied: the time is left out of the key
chicks.select("Chick", "weight").join(chicks.select("Chick", "Diet"), on="Chick")["weight"].sum()

# %% join-multiplied: a row of a lookup is entered twice
regions = pl.concat([states, states.filter(abb="MI")]).select("abb", "region")
midwest.join(regions, left_on="state", right_on="abb", how="left")["poptotal"].sum()

# %% join-multiplied: group means joined by one key of two
means = gap.group_by("continent", "year").agg(pl.col("lifeExp").max())
gap.join(means, on="continent").height

# %% join-unmatched: small letters on one side
states.join(arrests.with_columns(pl.col("state").str.to_lowercase()), on="state", how="left")["Assault"].mean()

# %% join-unmatched: the District of Columbia is no state
crime.join(states, on="state")["violent"].mean()

# %% join-unmatched: a lookup lacks a day
tips.join(pl.DataFrame({"day": ["Fri", "Sat", "Sun"], "staff": [3, 6, 5]}), on="day")["tip"].max()

# %% join-unmatched: missing keys match nothing
diets = pl.DataFrame({"vore": ["carni", "herbi", "omni", "insecti"], "meat": [True, False, True, True]})
sleep.join(diets, on="vore").height

# %% rows-dropped: a fit on a converted table
smf.ols("sleep_rem ~ sleep_total", sleep.to_pandas()).fit().params

# %% values-coerced: a cast in with_columns
typed = midwest.with_columns(pl.col("popasian").map_elements("{:,}".format, return_dtype=pl.String))
typed.with_columns(pl.col("popasian").cast(pl.Int64, strict=False))["popasian"].mean()

# %% values-coerced: a cast that overflows
quakes["depth"].cast(pl.Int8, strict=False).mean()

# %% values-coerced: dates in the wrong format
weekly = pl.read_csv("data/stocks.csv", try_parse_dates=True).select(pl.col("date").dt.strftime("%m/%d/%Y"))
weekly.select(pl.col("date").str.to_date("%d/%m/%Y", strict=False)).max()

# %% values-coerced: a read that ignores errors
Path("late.csv").write_text(quakes.write_csv() + "-20.1,181.5,deep,4.5,20\n" * 12)
pl.read_csv("late.csv", ignore_errors=True)["depth"].mean()

# %% misread: tabs
penguins.write_csv("penguins.tsv", separator="\t")
pl.read_csv("penguins.tsv").shape

# %% misread: decimal commas
quakes.write_csv("quakes.csv", separator=";", decimal_comma=True)
pl.read_csv("quakes.csv", separator=";")["mag"].max()

# %% misread: leading zeros
gap.select("country", pl.col("iso_num").cast(pl.String).str.zfill(3)).write_csv("codes.csv")
pl.read_csv("codes.csv").head(2)

# %% misread: a title
Path("states.csv").write_text("Facts about the states" + "," * (states.width - 1) + "\n" + states.write_csv())
pl.read_csv("states.csv").shape

# %% misread: month-first dates, which polars reads day first
economics.with_columns(pl.col("date").str.to_date().dt.strftime("%m/%d/%Y")).write_csv("economics.csv")
pl.read_csv("economics.csv", try_parse_dates=True, infer_schema_length=None)["date"].max()

# %% sentinel: -9999 for missing sunlight
air.with_columns(pl.col("Solar.R").fill_null(-9999)).write_csv("air.csv")
pl.read_csv("air.csv")["Solar.R"].mean()

# %% sentinel: -99 for a missing weight
sleep.with_columns(pl.col("brainwt").fill_null(-99)).write_parquet("sleep.parquet")
pl.read_parquet("sleep.parquet").select(pl.col("brainwt").mean())
