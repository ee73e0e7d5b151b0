# Other ways to write the same mistakes. Unlike the other files, this one was written after the rules.
# %% setup
import functools
import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import statsmodels.api as sm
import statsmodels.formula.api as smf

names = "airquality economics gapminder midwest msleep penguins quakes states tips usarrests"
air, economics, gap, midwest, sleep, penguins, quakes, states, tips, arrests = (
    pd.read_csv(f"data/{name}.csv") for name in names.split()
)
months = pd.to_datetime(economics.date)
long = pd.DataFrame({"id": np.arange(60_000), "site": np.arange(60_000) % 300})
sites = pd.DataFrame({"site": range(300), "height": range(300)})

# %% join-multiplied: through reduce
functools.reduce(pd.merge, [gap[["country", "pop"]], gap[["country", "lifeExp"]]]).shape

# %% join-multiplied: through pipe, with keywords
gap[["continent", "pop"]].pipe(pd.merge, right=gap.loc[gap.year == 2007, ["continent", "lifeExp"]]).shape

# %% join-multiplied: a right join
pd.concat([states, states.iloc[:2]]).merge(arrests, on="state", how="right").shape

# %% join-multiplied: a series, by its index
tips.merge(tips.set_index("day").tip.head(100).rename("other"), left_on="day", right_index=True).shape

# %% join-multiplied: three repeats among 60,000 keys
long.merge(pd.concat([long, long.head(3)]), on="id").shape

# %% join-multiplied: in a function of a module
Path("joining.py").write_text("def widen(a, b):\n    return a.merge(b, on='state')\n")
__import__("joining").widen(midwest[["state", "county"]], midwest[["state", "area"]]).shape

# %% join-multiplied: polars, with keys of different names
pl.from_pandas(gap).join(pl.from_pandas(gap.head(36)), left_on=pl.col("iso_alpha"), right_on="iso_alpha").shape

# %% join-unmatched: a large left join
long.merge(sites.iloc[1:], on="site", how="left").shape

# %% join-unmatched: a large left join in polars
pl.from_pandas(long).join(pl.from_pandas(sites.iloc[2:]), on="site", how="left").shape

# %% join-unmatched: the lookup comes first
sites.iloc[5:].merge(long, on="site").shape

# %% join-unmatched: text among objects meets numbers
sites.astype({"site": object}).merge(sites.astype({"site": str}).astype({"site": object}), on="site", how="left").shape

# %% join-unmatched: filled with zeros, although the keys differ by case
states.merge(arrests.assign(state=arrests.state.str.lower()), on="state", how="left").fillna(0).shape

# %% join-unmatched: mapped through a series
midwest.state.map(states.set_index("abb").region.drop("OH")).value_counts()

# %% join-unmatched: two keys, one of them categorical
gap.astype({"country": "category"}).merge(gap[gap.year > 1952], on=["country", "year"]).shape

# %% rows-dropped: grouped by a level of the index
penguins.set_index("sex").groupby(level=0).body_mass.mean()

# %% rows-dropped: grouped by a period with missing dates
economics.assign(date=months.where(months.dt.year != 1980)).groupby(pd.Grouper(key="date", freq="YS")).pce.sum().shape

# %% rows-dropped: a loop over groups
[len(group) for _, group in sleep.groupby("conservation", as_index=False)]

# %% rows-dropped: many objects
long.assign(kind=pd.Series(["a", None, "b"] * 20_000, dtype=object)).groupby("kind", as_index=False).id.count()


# %% rows-dropped: a formula with a local function
def fit(table):
    def half(values):
        return values / 2

    return smf.ols("Ozone ~ half(Wind)", data=table).fit()


fit(air).nobs

# %% rows-dropped: a robust fit on arrays
sm.RLM(air.Ozone.to_numpy(), air[["Wind", "Temp"]].to_numpy(), missing="drop").fit().nobs

# %% values-coerced: one value at a time
midwest.poptotal.map("{:,}".format).apply(pd.to_numeric, errors="coerce").mean()

# %% values-coerced: bins that leave out their lower edge
pd.cut(tips["size"], [1, 2, 4, 6]).value_counts()

# %% values-coerced: text methods on a mix of numbers and text
pd.Series([f"{n:,}" if n > 99_999 else n for n in midwest.poptotal]).str.replace(",", "").astype(float).mean()

# %% values-coerced: new categories
tips.day.astype("category").cat.set_categories(["Thu", "Fri", "Sat", "Sun"]).value_counts()

# %% values-coerced: an expression from an earlier statement
number = pl.col("area").str.strip_chars().cast(pl.Int64, strict=False)
pl.from_pandas(midwest).with_columns(pl.col("area").cast(pl.String)).select(number.alias("n")).height

# %% values-coerced: several columns, to an enum
pl.from_pandas(tips).with_columns([pl.col("sex", "time").cast(pl.Enum(["Male", "Dinner"]), strict=False)]).height

# %% values-coerced: a series of dates
pl.Series("day", ["2021-02-27", "2021-02-30", "2021-03-01"]).str.to_date("%Y-%m-%d", strict=False).max()

# %% misread: semicolons with decimal commas, read with neither
pd.read_csv(io.StringIO(tips[["total_bill", "tip", "day"]].head(2).to_csv(sep=";", decimal=",", index=False))).shape

# %% misread: spaces
quakes.to_csv("quakes.txt", sep=" ", index=False)
pd.read_csv("quakes.txt").shape

# %% misread: tabs and no header
quakes.to_csv("bare.txt", sep="\t", index=False, header=False)
pd.read_csv("bare.txt", header=None).shape

# %% misread: a title with no commas after it
Path("titled.csv").write_text("Arrests by state\n" + arrests.to_csv(index=False))
pd.read_csv("titled.csv").shape

# %% misread: a title above years, in a workbook that was opened first
with pd.ExcelWriter("wide.xlsx") as book:
    gap.pivot(index="country", columns="year", values="pop").reset_index().to_excel(book, index=False, startrow=1)
    book.sheets["Sheet1"]["A1"] = "Population"
pd.ExcelFile("wide.xlsx").parse().shape

# %% misread: zeros in a workbook
midwest.assign(fips=midwest.PID.map("{:05}".format)).to_excel("fips.xlsx", index=False)
pd.read_excel("fips.xlsx").shape

# %% misread: zeros in the index of a packed file, with quotes and Windows' line ends
text = midwest.assign(zip=midwest.PID.map("{:05}".format)).to_csv(index=False, quoting=1, lineterminator="\r\n")
Path("zips.csv.gz").write_bytes(gzip.compress(text.encode("utf-8-sig"), mtime=0))
pd.read_csv(Path("zips.csv.gz"), index_col="zip").shape

# %% misread: zeros only at the end of a large file
long.assign(id=(66_000 - long.id).map("{:05}".format), pad="padding").to_csv("long.csv", index=False)
with open("long.csv") as file:
    table = pd.read_csv(file)

# %% misread: zeros in a column with gaps
pd.read_csv(io.StringIO("name,postcode\nBoston,02108\nNowhere,\nAustin,73301\n")).shape

# %% misread: dates in mixed order
pd.to_datetime(pd.date_range("2021-03-01", periods=40).strftime("%d/%m/%Y"), format="mixed").max()

# %% misread: dates by astype
pd.Series(pd.date_range("2021-03-01", periods=9).strftime("%d-%m-%Y")).astype("datetime64[ns]").max()

# %% misread: dates by a polars expression
pl.DataFrame({"day": ["03/01/2021", "03/02/2021", "03/04/2021"]}).with_columns(pl.col("day").str.to_date()).height

# %% sentinel: by numpy
np.mean(air.Ozone.fillna(-999))

# %% sentinel: two codes, in a named aggregation
air.assign(Ozone=air.Ozone.fillna(-888).mask(air.Day == 1, -999)).groupby("Month").agg(level=("Ozone", "mean"))

# %% sentinel: single precision, among temperatures below zero
(air.Temp - 80).mask(air.Ozone.isna(), -99.9).astype("float32").mean()

# %% sentinel: in a fit
smf.ols("Ozone ~ Temp", air.fillna(-9999)).fit().nobs

# %% sentinel: in a pivot table of nullable integers
air.fillna(9999).astype({"Ozone": "Int64"}).pivot_table(index="Month", values="Ozone")

# %% sentinel: in a polars aggregation
pl.from_pandas(air).fill_null(-999).group_by("Month").agg(pl.mean("Solar.R")).height

# %% sentinel: once, among three values
pd.Series([12.5, -999, 13.1], name="depth").mean()

# %% sentinel: in the last rows of a long file
pl.select(level=pl.int_range(300_000) % 50).extend(pl.DataFrame({"level": [-999]})).write_parquet("long.parquet")
pd.read_parquet("long.parquet").shape

# %% sentinel: once in a long file, and found in the mean
levels = pl.select(level=pl.int_range(300_000) % 50)
pl.concat([levels, pl.DataFrame({"level": [-9999]}), levels]).write_csv("levels.csv")
pl.read_csv("levels.csv")["level"].mean()

# %% join-multiplied: one repeat in a short lookup
states.head(5).merge(arrests.iloc[[0, 1, 2, 2, 3, 4]], on="state").shape
