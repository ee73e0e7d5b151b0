# %% setup
import io
from pathlib import Path

import duckdb
import polars as pl
import polars.selectors as cs

Path("out").mkdir()

# Its bar shows how long a slow query took, which differs between runs.
_ = duckdb.execute("set enable_progress_bar = false")

# %% sound: read a panel
gap = pl.read_csv("data/gapminder.csv")
gap.describe()

# %% sound: filter
latest = gap.filter(pl.col("year") == 2007)
latest.sort("lifeExp").head(3)

# %% sound: group
latest.group_by("continent").agg(pl.col("pop").sum(), pl.len()).sort("continent")

# %% sound: many rows to one of a lookup
countries = gap.select("country", "continent").unique(maintain_order=True)
gap.drop("continent").join(countries, on="country").height

# %% sound: one row to many
countries.join(gap.select("country", "year"), on="country", how="left").height

# %% sound: join on two keys
tops = gap.group_by("continent", "year").agg(top=pl.col("lifeExp").max())
gap.join(tops, on=["continent", "year"]).filter(pl.col("lifeExp") == pl.col("top")).height

# %% sound: a semi-join
largest = latest.top_k(10, by="pop")
gap.join(largest, on="country", how="semi").height

# %% sound: an anti-join
gap.join(largest, on="country", how="anti").height

# %% sound: an inner join that picks rows
gap.join(largest.select("country", now=pl.col("pop")), on="country").height

# %% sound: an inner join with a filtered table
poor = latest.filter(pl.col("gdpPercap") < 1000).select("country", "gdpPercap")
gap.join(poor, on="country", how="inner")["lifeExp"].max()

# %% sound: a cross join
countries.join(pl.DataFrame({"scenario": ["low", "high"]}), how="cross").height

# %% sound: pairs within a continent
latest.join(latest, on="continent").filter(pl.col("country") < pl.col("country_right")).height

# %% sound: a window
gap.with_columns(gain=pl.col("lifeExp").diff().over("country")).drop_nulls("gain")["gain"].min()

# %% sound: a pivot
tops.sort("year", "continent").pivot("continent", index="year", values="top")

# %% sound: a strict cast
gap.with_columns(pl.col("year").cast(pl.Int16), pl.col("continent").cast(pl.Categorical)).schema

# %% sound: a lenient cast that loses nothing
gap.with_columns(pl.col("pop").cast(pl.String).cast(pl.Float64, strict=False))["pop"].null_count()

# %% sound: a whole lookup
sides = {"Asia": "east", "Europe": "east", "Africa": "east", "Oceania": "east", "Americas": "west"}
gap["continent"].replace_strict(sides).value_counts().sort("continent")

# %% sound: a one-column file
countries.select("country").write_csv("out/names.csv")
pl.read_csv("out/names.csv").shape

# %% sound: padded codes read as text
latest.select("country", pl.col("iso_num").cast(pl.String).str.zfill(3)).write_csv("out/codes.csv")
pl.read_csv("out/codes.csv", schema_overrides={"iso_num": pl.String}).head(3)

# %% sound: everything read as text
pl.read_csv("out/codes.csv", infer_schema=False).dtypes

# %% sound: a file for each group
for (continent,), part in latest.group_by("continent", maintain_order=True):
    part.write_csv(f"out/part-{continent}.csv")

# %% sound: stack files
pl.concat([pl.read_csv(path) for path in sorted(Path("out").glob("part-*.csv"))]).height

# %% sound: a lazy query
pl.scan_csv("data/gapminder.csv").filter(pl.col("year") > 2000).group_by("year").len().sort("year").collect()

# %% sound: a lazy join
gap.lazy().join(countries.lazy(), on="country").select(pl.len()).collect()

# %% sound: SQL over a frame
pl.sql("select continent, count(*) as n from latest group by continent order by continent").collect()

# %% sound: DuckDB over a frame
duckdb.sql("select year, max(lifeExp) as best from gap group by year order by year").pl().tail(2)

# %% sound: read tips
tips = pl.read_csv("data/tips.csv").with_columns(rate=pl.col("tip") / pl.col("total_bill"))
tips.group_by("day", maintain_order=True).agg(pl.col("rate").median())

# %% sound: an enum
tips.with_columns(pl.col("day").cast(pl.Enum(["Thur", "Fri", "Sat", "Sun"])))["day"].max()

# %% sound: a condition with no otherwise
tips.with_columns(large=pl.when(pl.col("size") > 4).then(pl.col("tip")))["large"].null_count()

# %% sound: semicolons and decimal commas, read as such
tips.write_csv("out/tips_de.csv", separator=";", decimal_comma=True)
pl.read_csv("out/tips_de.csv", separator=";", decimal_comma=True)["tip"].max()

# %% sound: tabs
tips.write_csv("out/tips.tsv", separator="\t")
pl.read_csv("out/tips.tsv", separator="\t").shape

# %% sound: text cleaned and then cast
priced = tips.select(price=pl.format("${}", "total_bill"))
priced.select(pl.col("price").str.strip_prefix("$").cast(pl.Float64, strict=False)).max()

# %% sound: a seeded sample
tips.sample(50, seed=3)["tip"].max()

# %% sound: a generator of expressions
tips.with_columns(pl.col(name).round(0) for name in ("tip", "total_bill")).head(2)

# %% sound: a loop over rows
sum(tips[i, "tip"] for i in range(tips.height))

# %% sound: ISO dates
stocks = pl.read_csv("data/stocks.csv", try_parse_dates=True)
stocks.select(cs.numeric().pct_change().min())

# %% sound: windows of time
stocks.sort("date").group_by_dynamic("date", every="1q").agg(pl.col("AAPL").last())

# %% sound: made long
stocks.unpivot(index="date").group_by("variable").agg(pl.col("value").max()).sort("variable")

# %% sound: ISO text to dates
economics = pl.read_csv("data/economics.csv", infer_schema_length=None).with_columns(pl.col("date").str.to_date())
economics["date"].max()

# %% sound: day-first text with a format
economics["date"].dt.strftime("%d/%m/%Y").str.to_date("%d/%m/%Y").min()

# %% sound: lenient dates that all parse
economics.select(pl.col("date").dt.strftime("%m/%d/%Y").str.strptime(pl.Date, "%m/%d/%Y", strict=False)).null_count()

# %% sound: a join to the nearest date
co2 = pl.read_csv("data/co2.csv", try_parse_dates=True).drop_nulls()
economics.sort("date").join_asof(co2.sort("date"), on="date")["co2"].max()

# %% sound: real negative values
pl.read_csv("data/macrodata.csv").select(pl.col("infl", "realint").min())

# %% sound: pressures of 999
storms = pl.read_csv("data/storms.csv", infer_schema_length=None)
storms["pressure"].mean()

# %% sound: polars keeps missing keys
storms.group_by("category").len().sort("category")

# %% sound: counts joined to a calendar, with zeros filled in
majors = storms.filter(pl.col("wind") >= 130).group_by("year").agg(pl.col("name").n_unique())
pl.DataFrame({"year": range(1975, 2021)}).join(majors, on="year", how="left").fill_null(0)["name"].sum()

# %% sound: one row for each storm
storms.unique(["name", "year"]).height

# %% sound: negative latitudes
pl.read_csv("data/quakes.csv").select(pl.col("lat").min(), pl.col("depth").max())

# %% sound: gaps are counted
penguins = pl.read_csv("data/penguins.csv")
penguins.null_count()

# %% sound: gaps are dropped in so many words
penguins.drop_nulls().group_by("species", "sex").agg(pl.col("body_mass").median()).sort("species", "sex")

# %% sound: gaps stay gaps in a cast
penguins["body_mass"].cast(pl.Float32, strict=False).null_count()

# %% sound: gaps are filled by group
penguins.select(pl.col("bill_len").fill_null(pl.col("bill_len").median().over("species"))).null_count()

# %% sound: a code declared as missing
air = pl.read_csv("data/airquality.csv")
air.fill_null(-999).write_csv("out/air_coded.csv")
pl.read_csv("out/air_coded.csv", null_values="-999")["Ozone"].mean()

# %% sound: a code replaced straight after the read
pl.read_csv("out/air_coded.csv").with_columns(pl.col("Ozone", "Solar.R").replace(-999, None))["Ozone"].mean()

# %% sound: a cast of words that mean missing
air.select(pl.col("Ozone").cast(pl.String).fill_null("NA")).select(pl.col("Ozone").cast(pl.Int64, strict=False)).mean()

# %% sound: a cast to look for the bad values
entered = air.select(wind=pl.when(pl.col("Wind") > 3).then(pl.col("Wind").cast(pl.String)).otherwise(pl.lit("calm")))
entered.filter(pl.col("wind").cast(pl.Float64, strict=False).is_null())

# %% sound: a title that is skipped
Path("out/titled.csv").write_text("New York air quality\n" + air.write_csv())
pl.read_csv("out/titled.csv", skip_rows=1).shape

# %% sound: no header
air.write_csv("out/bare.csv", include_header=False)
pl.read_csv("out/bare.csv", has_header=False).columns

# %% sound: dates from parts
air.select(pl.date(1973, "Month", "Day").alias("date")).max()

# %% sound: read from text
doses = pl.read_csv(io.StringIO("dose,label\n0.5,low\n1.0,medium\n2.0,high\n4.0,unused\n"))
pl.read_csv("data/toothgrowth.csv").join(doses, on="dose", how="left")["label"].null_count()

# %% sound: a one-to-one join
states = pl.read_csv("data/states.csv")
states.join(pl.read_csv("data/usarrests.csv"), on="state", validate="1:1").height

# %% sound: a lookup with more entries than are used
midwest = pl.read_csv("data/midwest.csv", infer_schema_length=None)
midwest.join(states, left_on="state", right_on="abb").height

# %% sound: a full join keeps every row
states.join(pl.read_csv("data/statecrime.csv"), on="state", how="full", coalesce=True).height

# %% sound: a join on an expression
lower = states.select(pl.col("abb").str.to_lowercase(), "region")
midwest.join(lower, left_on=pl.col("state").str.to_lowercase(), right_on="abb").height

# %% sound: those who completed the study
chicks = pl.read_csv("data/chickweight.csv")
chicks.filter(Time=0).join(chicks.filter(Time=21), on="Chick").height

# %% sound: lists with commas in a text column
wars = pl.read_csv("data/starwars.csv", infer_schema_length=None)
wars.select(pl.col("skin_color").str.split(", ").list.len().max())

# %% sound: through Parquet
housing = pl.read_csv("data/txhousing.csv", infer_schema_length=None)
housing.write_parquet("out/housing.parquet")
pl.read_parquet("out/housing.parquet", columns=["city", "sales"])["sales"].max()

# %% sound: to pandas and back
pl.from_pandas(housing.to_pandas().groupby("year", as_index=False).sales.sum()).tail(2)

# %% sound: a correlation
pl.read_csv("data/diabetes.csv").select(pl.corr("bmi", "target").round(4))

# %% sound: bins
pl.read_csv("data/mpg.csv")["hwy"].cut([20, 30]).cast(pl.String).value_counts().sort("hwy")

# %% sound: ranges as text
pl.read_csv("data/wind.csv").group_by("strength").len().sort("strength")
