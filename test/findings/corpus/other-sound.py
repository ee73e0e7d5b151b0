# Sound cells that come close to a fault. Unlike the other files, this one was written after the rules.
# %% setup
import io
import sqlite3
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm

names = "airquality economics gapminder midwest msleep penguins quakes states tips"
air, economics, gap, midwest, sleep, penguins, quakes, states, tips = (
    pd.read_csv(f"data/{name}.csv") for name in names.split()
)
long = pd.DataFrame({"id": np.arange(60_000), "site": np.arange(60_000) % 300})
sites = pd.DataFrame({"site": range(300), "height": range(300)})

# %% sound: a code is read and replaced
air.fillna(-999).to_csv("air.csv", index=False)
coded = pd.read_csv("air.csv")
coded.replace(-999, np.nan).Ozone.mean()

# %% sound: a code is left out by an expression
pl.from_pandas(coded).select(pl.col("Ozone").filter(pl.col("Ozone") > 0).mean())

# %% sound: rows with a code are only counted
coded.groupby("Month").agg(days=("Ozone", "count"), warmth=("Temp", "mean"))

# %% sound: another column is summarised beside a code
coded.groupby("Month")[["Temp", "Wind"]].mean(), coded.agg({"Temp": "mean"}), coded.groupby("Month").Temp.mean()

# %% sound: a count that reaches 999
pd.Series(range(1000), name="step").mean(), pd.Series(range(-99, 0)).sum()

# %% sound: prices
pd.Series([199, 249, 299, 999, 999, 399], name="price").mean(), pd.Series([4.99, 9.99, 19.99, 99.99]).mean()

# %% sound: marks out of a hundred
pd.Series([71, 85, 99, 99, 64, 90]).mean(), pd.Series([12, 35, 99, 41]).mean()

# %% sound: changes that are mostly gains
pd.Series([120, 45, -9, 300, 18, -9, 77], name="change").mean(), pd.Series([5200, -99, 830, 12000], name="profit").sum()

# %% sound: zeros are put back
midwest.assign(fips=midwest.PID.map("{:05}".format)).to_csv("fips.csv", index=False)
pd.read_csv("fips.csv").fips.astype(str).str.zfill(5).head()

# %% sound: padded months and times
pd.read_csv(io.StringIO("year,month,day,time,t\n2020,01,05,0630,07\n2020,11,06,1400,12\n")).shape

# %% sound: decimal commas are mended
tips.to_csv("tips.csv", sep=";", decimal=",", index=False)
pd.read_csv("tips.csv", sep=";").tip.str.replace(",", ".").astype(float).mean()

# %% sound: one column of sentences
Path("notes.csv").write_text('note\n"cold, wet; windy"\n"warm, dry; calm"\n')
pd.read_csv("notes.csv").shape, pl.read_csv("notes.csv").shape

# %% sound: a file that R wrote, with names of rows
pd.read_csv(io.StringIO('"mpg" "cyl"\n"Mazda" 21 6\n"Datsun" 22.8 4\n'), sep=" ").shape

# %% sound: a table that was saved with an index of two levels
gap.groupby(["continent", "year"]).lifeExp.mean().rename_axis([None, None]).to_csv("levels.csv")
pd.read_csv("levels.csv").shape

# %% sound: empty columns at the right
pd.read_csv(io.StringIO("name,town,,,,,\nAda,Leeds,,,,,\nBo,York,,,,,\n")).shape

# %% sound: American months, for years
pd.to_datetime(pd.to_datetime(economics.date).dt.strftime("%m/%d/%Y")).max()

# %% sound: the order of dates is given
pd.to_datetime(["01/02/2021", "03/02/2021"], dayfirst=True), pd.to_datetime(["01/02/2021"], format="%m/%d/%Y")

# %% sound: only words for missing are coerced
pd.to_numeric(air.Ozone.astype(object).where(air.Ozone.notna(), "n/a"), errors="coerce").mean()

# %% sound: the values that fail are looked at
typed = pd.Series(["1", "2", "<5"])
typed[pd.to_numeric(typed, errors="coerce").isna()]

# %% sound: a second format of date is tried
days = pd.Series(["2021-03-14", "15 Mar 2021"])
pd.to_datetime(days, format="%Y-%m-%d", errors="coerce").fillna(
    pd.to_datetime(days, format="%d %b %Y", errors="coerce")
)

# %% sound: the same in polars
day = pl.col("day").str
pl.DataFrame({"day": days.tolist()}).select(
    pl.coalesce(day.to_date("%Y-%m-%d", strict=False), day.to_date("%d %b %Y", strict=False))
)

# %% sound: large joins, from either side
long.merge(sites).shape, sites.merge(long, how="left").shape, long.merge(long.copy(), on="id", how="outer").shape

# %% sound: repeats are declared
midwest[["state"]].merge(midwest[["state", "area"]], on="state", validate="many_to_many").shape

# %% sound: counts for every state, with zeros
states.merge(midwest.groupby("state").size().rename("n"), left_on="abb", right_index=True, how="left").fillna(0).n.sum()

# %% sound: a lookup with a default
tips.day.map(defaultdict(int, Sat=1)).sum(), tips.day.map({"Sat": 1}).fillna(0).sum()

# %% sound: a lookup that gives missing on purpose
tips.smoker.map({"Yes": 1, "No": None}).count()

# %% sound: missing keys are kept, or dropped by name
sleep.groupby("vore", dropna=False).size(), sleep.groupby("vore", dropna=True).size()

# %% sound: a model of a series with gaps, which it keeps
sm.tsa.SARIMAX(air.Ozone, order=(1, 0, 0)).nobs

# %% sound: chunks, SQL and an empty table
with sqlite3.connect(":memory:") as connection:
    quakes.to_sql("quakes", connection)
    strong = pd.read_sql("select * from quakes where mag > 9", connection)
sum(map(len, pd.read_csv("data/quakes.csv", chunksize=300))), strong.merge(quakes).groupby("mag").size().sum()

# %% sound: columns of two levels, and of one name
twice = pd.concat([quakes, quakes], axis=1)
twice.mean().size, gap.pivot_table(index="year", columns="continent", values=["pop", "lifeExp"]).describe().shape

# %% sound: a format of date is corrected
wrong = pl.col("day").str.to_date("%d/%m/%Y", strict=False)
pl.DataFrame({"day": ["03/14/2021"]}).select(pl.col("day").str.to_date("%m/%d/%Y", strict=False))

# %% sound: names for some of the columns, beside padded codes that are left out
pd.read_csv(io.StringIO("12,7,007\n13,8,008\n"), names=["a", "b"], usecols=[0, 1]).shape
