// Ordinary sessions on real tables, with what a model might say of them. The sentences are model-labelled.
// `{expression|format}` is worked out by the kernel, apart from the session's outputs, so each number is true.
export interface Session {
  name: string;
  language: "python" | "r";
  cells: string[];
  sentences: string[];
}

export const lines = (text: string) => text.trim().split(/\n\s*/);

/** The matcher was tuned on these. */
export const TUNING: Session[] = [
  {
    name: "weather, in pandas",
    language: "python",
    cells: [
      `import pandas as pd\ndf = pd.read_csv("seattle-weather.csv", parse_dates=["date"])\nprint(df.shape)\ndf.head(10)`,
      `df.describe()`,
      `df.weather.value_counts()`,
      `df["year"] = df.date.dt.year\nyearly = df.groupby("year").precipitation.sum()\nprint(yearly)`,
      `monthly = df.groupby(df.date.dt.month_name())[["temp_max", "temp_min", "wind"]].mean().round(2)\nmonthly`,
      `df[["precipitation", "temp_max", "temp_min", "wind"]].corr()`,
      `wet = df.precipitation > 0\nprint(f"Wet days: {wet.sum()} ({wet.mean():.1%})")`,
      `pd.crosstab(df.year, df.weather)`,
      `df.nlargest(5, "precipitation")`,
      `from scipy import stats\ntest = stats.ttest_ind(df.wind[wet], df.wind[~wet])\nprint(test)\nprint(df.wind[wet].mean(), df.wind[~wet].mean())`,
      `import statsmodels.formula.api as smf\nmodel = smf.ols("precipitation ~ temp_max + wind", df).fit()\nprint(model.summary())`,
      `spread = df.temp_max - df.temp_min\nprint({"mean_range": round(spread.mean(), 2), "frost_days": int((df.temp_min < 0).sum())})`,
    ],
    sentences: lines(`
      The table has {len(df)|,0} daily records.
      Precipitation averaged {df.precipitation.mean()|2} mm a day (SD {df.precipitation.std()|2}).
      The mean daily high was {df.temp_max.mean()|1} °C, and the mean low {df.temp_min.mean()|1} °C.
      The hottest day reached {df.temp_max.max()|1} °C.
      The lowest minimum temperature was {df.temp_min.min()|1} °C.
      Median wind speed was {df.wind.median()|1} m/s.
      There were {(df.weather == "snow").sum()|0} days of snow and {(df.weather == "fog").sum()|0} foggy days.
      2014 was the wettest year, with {yearly[2014]|,1} mm.
      Only {yearly[2013]|0} mm fell in 2013.
      July highs average {monthly.temp_max["July"]|1} °C, against {monthly.temp_max["January"]|1} °C in January.
      February is windy, at {monthly.wind["February"]|1} m/s.
      Wind and precipitation are correlated (r = {df.wind.corr(df.precipitation)|2}).
      The correlation between maximum and minimum temperature is {df.temp_max.corr(df.temp_min)|2}.
      It rained on {wet.sum()|0} days, or {wet.mean()|%0} of the total.
      In 2015 there were {((df.year == 2015) & (df.weather == "sun")).sum()|0} sunny days.
      The heaviest precipitation in one day was {df.precipitation.max()|1} mm.
      Wet days are windier ({df.wind[wet].mean()|2} against {df.wind[~wet].mean()|2} m/s; t = {test.statistic|1}).
      Each extra m/s of wind adds {model.params["wind"]|2} mm (95% CI {model.conf_int()[0]["wind"]|2}–{model.conf_int()[1]["wind"]|2}).
      Precipitation fell by {-model.params["temp_max"]|2} mm for each degree of maximum temperature.
      The model explains {model.rsquared|%1} of the variance.
      The daily range is {spread.mean()|1} degrees on average.
      Frost occurred on {(df.temp_min < 0).sum()|0} days.`),
  },
  {
    name: "cars, in R",
    language: "r",
    cells: [
      `cars <- mtcars\ndim(cars)\nhead(cars)`,
      `summary(cars[, c("mpg", "hp", "wt", "qsec")])`,
      `table(cars$cyl)`,
      `aggregate(mpg ~ cyl, cars, mean)`,
      `round(cor(cars[, c("mpg", "disp", "hp", "wt")]), 3)`,
      `t.test(mpg ~ am, cars)`,
      `fit <- lm(mpg ~ wt + hp, cars)\nsummary(fit)`,
      `confint(fit)`,
      `suppressMessages(library(dplyr))\ncars |> group_by(gear) |> summarise(n = n(), mean_hp = mean(hp), sd_hp = sd(hp))`,
      `quantile(cars$disp)`,
      `cat("RMSE:", sqrt(mean(resid(fit)^2)), "\\n")\ncat("AIC:", AIC(fit), "\\n")`,
      `share_manual <- mean(cars$am)\nshare_manual`,
    ],
    sentences: lines(`
      The data cover {nrow(cars)|0} cars.
      Fuel economy averages {mean(cars$mpg)|1} mpg, and ranges from {min(cars$mpg)|1} to {max(cars$mpg)|1}.
      The median horsepower is {median(cars$hp)|0}.
      There are {sum(cars$cyl == 8)|0} cars with eight cylinders.
      Four-cylinder cars get {mean(cars$mpg[cars$cyl == 4])|1} mpg.
      Weight is strongly correlated with mpg (r = {cor(cars$mpg, cars$wt)|2}).
      Displacement and hp have a correlation of {cor(cars$disp, cars$hp)|2}.
      Manual cars average {mean(cars$mpg[cars$am == 1])|1} mpg and automatics {mean(cars$mpg[cars$am == 0])|1} (p = {t.test(mpg ~ am, cars)$p.value|4}).
      Each unit of weight lowers mpg by {-coef(fit)[["wt"]]|2} (SE {coef(summary(fit))["wt", 2]|2}).
      The coefficient of hp is {coef(fit)[["hp"]]|3} (p = {coef(summary(fit))["hp", 4]|3}).
      The adjusted R² is {summary(fit)$adj.r.squared|2}.
      The confidence interval for wt is {confint(fit)["wt", 1]|2} to {confint(fit)["wt", 2]|2}.
      Cars with five gears have a mean of {mean(cars$hp[cars$gear == 5])|0} hp.
      The median displacement is {median(cars$disp)|1} cubic inches.
      The RMSE is {sqrt(mean(resid(fit)^2))|2} and the AIC {AIC(fit)|1}.
      {share_manual|%0} of the cars are manual.
      F = {summary(fit)$fstatistic[[1]]|1}.`),
  },
  {
    name: "wine, in polars and scikit-learn",
    language: "python",
    cells: [
      `import polars as pl\nfrom sklearn.datasets import load_wine\nraw = load_wine(as_frame=True).frame\nwine = pl.from_pandas(raw[["alcohol", "malic_acid", "ash", "magnesium", "hue", "proline", "target"]])\nprint(wine)`,
      `print(wine.describe())`,
      `print(wine["target"].value_counts().sort("target"))`,
      `means = wine.group_by("target").agg(pl.col("alcohol").mean(), pl.col("proline").mean()).sort("target")\nprint(means)`,
      `r = raw.alcohol.corr(raw.proline)\nprint(r)`,
      `print(raw.skew().round(2))`,
      `from sklearn.model_selection import train_test_split\nX_train, X_test, y_train, y_test = train_test_split(raw[["alcohol", "hue", "ash"]], raw.target, random_state=0)\nprint(len(X_train), len(X_test))`,
      `from sklearn.tree import DecisionTreeClassifier\ntree = DecisionTreeClassifier(max_depth=2, random_state=0).fit(X_train, y_train)\naccuracy = tree.score(X_test, y_test)\nprint("Test accuracy:", accuracy)`,
      `from sklearn.metrics import classification_report\nprint(classification_report(y_test, tree.predict(X_test)))`,
      `for name, importance in zip(X_train, tree.feature_importances_):\n    print(f"{name:10s} {importance:.3f}")`,
      `from scipy import stats\nF, p = stats.f_oneway(*[g.magnesium for _, g in raw.groupby("target")])\nprint(F, p)`,
      `strong = wine.filter(pl.col("alcohol") > 14)\nprint(f"{strong.height} wines are strong; their median proline is {strong['proline'].median()}")`,
    ],
    sentences: lines(`
      The sample has {len(raw)|0} wines.
      Mean alcohol content is {raw.alcohol.mean()|1}%, with a standard deviation of {raw.alcohol.std()|2}.
      Magnesium runs from {raw.magnesium.min()|0} to {raw.magnesium.max()|0}.
      The median hue is {raw.hue.median()|3}.
      The largest class has {(raw.target == 1).sum()|0} wines.
      Proline averages {means["proline"][0]|,0} in the first cultivar and {means["proline"][1]|0} in the second.
      Alcohol correlates with proline at {r|2}.
      Malic acid is skewed ({raw.malic_acid.skew()|2}).
      I trained on {len(X_train)|0} wines and tested on {len(X_test)|0}.
      The tree is right {accuracy|%1} of the time on the test set.
      Its accuracy is {accuracy|2}.
      Alcohol has an importance of {tree.feature_importances_[0]|2}, and hue {tree.feature_importances_[1]|2}.
      Magnesium differs between cultivars (F = {F|1}, p = {p|e1}).
      {strong.height|0} wines count as strong.
      Their median proline is {strong["proline"].median()|,0}.`),
  },
];
