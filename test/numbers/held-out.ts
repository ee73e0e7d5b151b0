// Sessions like those of sessions.ts, on which the matcher is measured and never tuned. The sentences are model-labelled.
import { lines, type Session } from "./sessions";

export const HELD_OUT: Session[] = [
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
