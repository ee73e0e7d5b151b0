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
  {
    name: "crime, in statsmodels",
    language: "python",
    cells: [
      `import pandas as pd, statsmodels.api as sm\nstates = sm.datasets.statecrime.load_pandas().data\nstates.info()\nstates.head()`,
      `states.describe().T`,
      `states.sort_values("violent", ascending=False).head(8)`,
      `states.corr(method="spearman").round(2)`,
      `rest = states.drop("District of Columbia")\nprint("States kept:", len(rest))\nprint("Mean murder rate without DC:", rest.murder.mean())`,
      `ols = sm.OLS(rest.murder, sm.add_constant(rest[["poverty", "single", "urban"]])).fit()\nols.summary()`,
      `ols.pvalues`,
      `ols.resid.sort_values().tail(3)`,
      `rest.groupby(rest.poverty.gt(15).map({True: "poor", False: "other"})).agg({"violent": ["mean", "std"], "murder": ["mean", "count"]})`,
      `from scipy import stats\nw, p_normal = stats.shapiro(ols.resid)\nprint(f"Shapiro-Wilk W={w:.3f}, p={p_normal:.3f}")`,
      `rest.hs_grad.quantile([0.1, 0.5, 0.9])`,
      `gap = rest.violent.max() / rest.violent.min()\ngap`,
    ],
    sentences: lines(`
      The violent crime rate averages {states.violent.mean()|1} per 100,000 people.
      Poverty ranges from {states.poverty.min()|1}% to {states.poverty.max()|1}%.
      The District of Columbia stands out, with a murder rate of {states.murder.max()|1}.
      Nevada has a violent crime rate of {states.violent["Nevada"]|0}.
      Murder tracks single parenthood closely (Spearman's rho = {states.murder.corr(states.single, method="spearman")|2}).
      I kept {len(rest)|0} states, whose mean murder rate is {rest.murder.mean()|2}.
      A point more of single-parent households goes with {ols.params["single"]|2} more murders (t = {ols.tvalues["single"]|1}).
      Poverty has a coefficient of {ols.params["poverty"]|3} (p = {ols.pvalues["poverty"]|3}).
      Urbanisation has no clear effect (p = {ols.pvalues["urban"]|2}).
      R-squared is {ols.rsquared|2}.
      The largest residual is {ols.resid.max()|1}.
      Poor states have a mean violent crime rate of {rest.violent[rest.poverty > 15].mean()|0}, and the others {rest.violent[rest.poverty <= 15].mean()|0}.
      The residuals were tested for normality (W = {w|2}, p = {p_normal|2}).
      The median graduation rate is {rest.hs_grad.median()|1}%.
      The most violent state has {gap|1} times the rate of the least.`),
  },
  {
    name: "air quality, in R",
    language: "r",
    cells: [
      `air <- airquality\nstr(air)`,
      `summary(air)`,
      `colSums(is.na(air))`,
      `complete <- na.omit(air)\ncat(nrow(complete), "complete days\\n")`,
      `tapply(air$Ozone, month.name[air$Month], mean, na.rm = TRUE)`,
      `cor.test(complete$Ozone, complete$Temp)`,
      `model <- lm(Ozone ~ Temp + Wind + Solar.R, data = complete)\nsummary(model)`,
      `anova(model)`,
      `head(air[order(-air$Ozone), ], 5)`,
      `sapply(complete[1:4], sd)`,
      `kruskal.test(Ozone ~ Month, data = air)`,
      `high <- mean(complete$Ozone > 70)\nprint(sprintf("High-ozone days: %.1f%%", 100 * high))`,
    ],
    sentences: lines(`
      There are {nrow(air)|0} observations.
      Mean ozone was {mean(air$Ozone, na.rm = TRUE)|1} ppb, and the median {median(air$Ozone, na.rm = TRUE)|1}.
      Temperatures peaked at {max(air$Temp)|0} °F.
      Ozone is missing on {sum(is.na(air$Ozone))|0} days and solar radiation on {sum(is.na(air$Solar.R))|0}.
      That leaves {nrow(complete)|0} complete days.
      August had the most ozone, {mean(air$Ozone[air$Month == 8], na.rm = TRUE)|1} ppb, and May had {mean(air$Ozone[air$Month == 5], na.rm = TRUE)|1}.
      Ozone rises with temperature (r = {cor(complete$Ozone, complete$Temp)|2}, 95% CI {cor.test(complete$Ozone, complete$Temp)$conf.int[1]|2} to {cor.test(complete$Ozone, complete$Temp)$conf.int[2]|2}).
      Each degree of temperature adds {coef(model)[["Temp"]]|2} ppb.
      Each mph of wind reduces ozone by {-coef(model)[["Wind"]]|1} ppb.
      Solar radiation matters less (p = {coef(summary(model))["Solar.R", 4]|3}).
      The model accounts for {summary(model)$r.squared|%0} of the variation.
      The highest ozone reading was {max(air$Ozone, na.rm = TRUE)|0} ppb.
      The standard deviation of wind is {sd(complete$Wind)|2}.
      The months differ (Kruskal-Wallis χ² = {kruskal.test(Ozone ~ Month, data = air)$statistic|1}).
      Ozone was high on {high|%1} of days.`),
  },
  {
    name: "diabetes, in a model's own style",
    language: "python",
    cells: [
      `import numpy as np, pandas as pd\nfrom sklearn.datasets import load_diabetes\nd = load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"s1": "tc", "s2": "ldl", "s3": "hdl", "s6": "glu"})\nprint("Shape:", d.shape)\nprint(d.dtypes)\nprint(d.head())`,
      `print(d.isna().sum())\nprint("Duplicates:", d.duplicated().sum())`,
      `print(d.describe().round(2).to_string())`,
      `print("=== By sex ===")\nprint(d.groupby("sex")[["age", "bmi", "bp", "target"]].agg(["mean", "std"]).round(1))\nprint(d.sex.value_counts())`,
      `corr = d.corr()["target"].drop("target").sort_values(ascending=False)\nprint("Correlation with progression:")\nprint(corr.round(3))`,
      `d["bmi_class"] = pd.cut(d.bmi, [0, 25, 30, 100], labels=["normal", "overweight", "obese"], right=False)\nresult = d.groupby("bmi_class", observed=True).target.agg(["count", "mean", "median"])\nprint(result)`,
      `from scipy import stats\nfor col in ["bmi", "bp", "hdl"]:\n    t, p = stats.ttest_ind(d.loc[d.sex == 1, col], d.loc[d.sex == 2, col])\n    print(f"{col}: t={t:.2f}, p={p:.4f}")`,
      `import statsmodels.formula.api as smf\nfit = smf.ols("target ~ age + bmi + bp + hdl", d).fit()\nprint(fit.summary().tables[1])\nprint(f"R2 = {fit.rsquared:.3f}")`,
      `from sklearn.linear_model import Ridge\nfrom sklearn.model_selection import cross_val_score\nscores = cross_val_score(Ridge(), d[["age", "bmi", "bp", "hdl", "glu"]], d.target, cv=5)\nprint("CV scores:", np.round(scores, 3))\nprint(f"Mean CV R2: {scores.mean():.3f} +/- {scores.std():.3f}")`,
      `q1, q3 = d.bmi.quantile([0.25, 0.75])\noutliers = d[d.bmi > q3 + 1.5 * (q3 - q1)]\nprint(len(outliers), "BMI outliers")\nprint(outliers[["age", "bmi", "target"]])`,
      `result = pd.crosstab(d.bmi_class, d.target > 200, normalize="index").round(3)\nprint(result)`,
      `import json\nsummary = {"rmse": float(np.sqrt(fit.mse_resid)), "mae": float(fit.resid.abs().mean()), "older": {"n": int((d.age >= 60).sum()), "mean_target": d.target[d.age >= 60].mean()}}\nprint(json.dumps(summary, indent=2))`,
    ],
    sentences: lines(`
      The dataset contains **{len(d)|0} patients**, aged {d.age.min()|0}–{d.age.max()|0} (mean {d.age.mean()|1}).
      - **BMI:** {d.bmi.mean()|1} ± {d.bmi.std()|1} kg/m²
      Blood pressure averaged {d.bp.mean()|1} mmHg.
      The two sexes are about evenly represented ({(d.sex == 1).sum()|0} vs. {(d.sex == 2).sum()|0}).
      BMI is the strongest single predictor (r = {corr["bmi"]|2}), followed by s5 ({corr["s5"]|2}) and blood pressure ({corr["bp"]|2}).
      HDL is protective, with a correlation of {corr["hdl"]|2}.
      Obese patients (n = {(d.bmi >= 30).sum()|0}) progress much further: {d.target[d.bmi >= 30].mean()|1} on average, versus {d.target[d.bmi < 25].mean()|1} at normal weight.
      BMI does not differ clearly by sex (p = {stats.ttest_ind(d.bmi[d.sex == 1], d.bmi[d.sex == 2]).pvalue|3}).
      Holding the rest fixed, one more BMI point means {fit.params["bmi"]|1} more points of progression (95% CI {fit.conf_int()[0]["bmi"]|1} to {fit.conf_int()[1]["bmi"]|1}).
      Age has no independent effect (β = {fit.params["age"]|2}, p = {fit.pvalues["age"]|2}).
      Together they account for {fit.rsquared|%0} of the variance.
      Cross-validated R² is {scores.mean()|2} ± {scores.std()|2}.
      Only {len(outliers)|0} patients are BMI outliers.
      {(d.target[d.bmi >= 30] > 200).mean()|%1} of obese patients progress severely.
      Predictions are typically off by {summary["mae"]|0} points (RMSE {summary["rmse"]|1}).
      The {summary["older"]["n"]|0} older patients average {summary["older"]["mean_target"]|0}.`),
  },
  {
    name: "teeth and chicks, in dplyr",
    language: "r",
    cells: [
      `suppressMessages(library(dplyr))\nteeth <- as_tibble(ToothGrowth)\nglimpse(teeth)`,
      `teeth |> count(supp, dose)`,
      `by_group <- teeth |> group_by(supp, dose) |> summarise(mean = mean(len), sd = sd(len), .groups = "drop")\nprint(as.data.frame(by_group), digits = 4)`,
      `summary(teeth$len)`,
      `two_way <- aov(len ~ supp * factor(dose), teeth)\nsummary(two_way)`,
      `TukeyHSD(two_way, "factor(dose)")`,
      `shapiro.test(resid(two_way))`,
      `chicks <- chickwts\ntable(chicks$feed)`,
      `round(sort(tapply(chicks$weight, chicks$feed, mean)), 1)`,
      `heavy <- glm(weight > 260 ~ feed == "casein", binomial, chicks)\nsummary(heavy)`,
      `odds <- exp(coef(heavy)[[2]])\ncat(sprintf("Odds ratio for casein: %.2f\\n", odds))`,
      `w <- wilcox.test(len ~ supp, teeth, exact = FALSE)\nw$p.value`,
    ],
    sentences: lines(`
      The experiment used {nrow(teeth)|0} guinea pigs.
      Tooth length ranged from {min(teeth$len)|1} to {max(teeth$len)|1}, with a mean of {mean(teeth$len)|1}.
      At the lowest dose, orange juice gave {by_group$mean[1]|1} (SD {by_group$sd[1]|1}) and vitamin C only {by_group$mean[4]|1}.
      With OJ at a dose of two, the mean is {by_group$mean[3]|2}.
      The supplement matters (F = {summary(two_way)[[1]][1, 4]|2}, p = {summary(two_way)[[1]][1, 5]|4}).
      Supplement and dose interact (p = {summary(two_way)[[1]][3, 5]|3}).
      Going from the lowest to the highest dose adds {mean(teeth$len[teeth$dose == 2]) - mean(teeth$len[teeth$dose == 0.5])|1}.
      The residuals look normal (Shapiro-Wilk p = {shapiro.test(resid(two_way))$p.value|2}).
      Soybean was fed to {sum(chicks$feed == "soybean")|0} chicks.
      Sunflower gives the heaviest chicks ({mean(chicks$weight[chicks$feed == "sunflower"])|0} g) and horsebean the lightest ({mean(chicks$weight[chicks$feed == "horsebean"])|0} g).
      Casein multiplies the odds of a heavy chick by {odds|1}.
      The AIC is {AIC(heavy)|1}.
      A Wilcoxon test is borderline, at p = {w$p.value|3}.`),
  },
];
