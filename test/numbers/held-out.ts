// Sessions like those of sessions.ts, on which the matcher is measured and never tuned. The sentences are model-labelled.
import { lines, type Session } from "./sessions";

export const HELD_OUT: Session[] = [
  {
    name: "health visits, in pandas",
    language: "python",
    cells: [
      `import numpy as np, pandas as pd, statsmodels.api as sm\nv = sm.datasets.randhie.load_pandas().data.rename(columns={"mdvis": "visits", "disea": "diseases"})\nprint(f"Loaded {len(v):,} rows and {v.shape[1]} columns")\nv.head()`,
      `v.describe().T.round(2)`,
      `v["health"] = np.select([v.hlthp == 1, v.hlthf == 1, v.hlthg == 1], ["poor", "fair", "good"], "excellent")\nprint(v.health.value_counts())\nprint(v.health.value_counts(normalize=True).mul(100).round(1))`,
      `print(v.groupby("health").visits.agg(["mean", "median", "std"]))`,
      `print("Zero visits: {:.1%}".format((v.visits == 0).mean()))\nprint("Variance / mean:", v.visits.var() / v.visits.mean())`,
      `v.pivot_table(index="health", columns="idp", values="visits").round(2)`,
      `print(v[["visits", "diseases", "physlm", "lncoins"]].corr(method="spearman").round(3))`,
      `import statsmodels.formula.api as smf\npoisson = smf.poisson("visits ~ diseases + physlm + idp", v).fit(disp=0)\nprint(poisson.summary())`,
      `print("Rate ratios")\nprint(np.exp(poisson.params).round(3))`,
      `from scipy import stats\nchi2, p, dof, _ = stats.chi2_contingency(pd.crosstab(v.health, v.idp))\nprint(f"Chi-square = {chi2:.2f}, dof = {dof}, p = {p:.4f}")`,
      `print(v.visits.quantile([0.9, 0.99]))\nheavy = v[v.visits > 20]\nprint(f"Heavy users: {len(heavy)}, with {heavy.diseases.mean():.1f} diseases on average")`,
      `gap = v.visits[v.idp == 0].mean() - v.visits[v.idp == 1].mean()\nprint(round(gap, 3))`,
    ],
    sentences: lines(`
      I analysed {len(v)|,0} person-years.
      People made {v.visits.mean()|2} visits on average (SD {v.visits.std()|1}; maximum {v.visits.max()|0}).
      {(v.visits == 0).mean()|%1} never saw a doctor.
      Most rate their health as excellent ({(v.health == "excellent").mean()|%1}), and just {(v.health == "poor").sum()|0} as poor.
      Visits climb from {v.visits[v.health == "excellent"].mean()|1} in excellent health to {v.visits[v.health == "poor"].mean()|1} in poor health.
      The counts are overdispersed: the variance is {v.visits.var() / v.visits.mean()|1} times the mean.
      Chronic disease is only weakly related to visits (ρ = {v.visits.corr(v.diseases, method="spearman")|2}).
      A physical limitation multiplies the rate by {np.exp(poisson.params["physlm"])|2}.
      Each further disease has a coefficient of {poisson.params["diseases"]|3} (z = {poisson.tvalues["diseases"]|1}).
      The pseudo R² is only {poisson.prsquared|3}.
      Health and plan were compared with a chi-square test (χ² = {chi2|1}).
      There are {len(heavy)|0} heavy users, who have {heavy.diseases.mean()|1} diseases each.
      The deductible plan has {gap|2} fewer visits a year.`),
  },
  {
    name: "tumours, in scikit-learn and polars",
    language: "python",
    cells: [
      `import numpy as np, pandas as pd, polars as pl\nfrom sklearn.datasets import load_breast_cancer\nall_columns = load_breast_cancer(as_frame=True).frame\nb = all_columns.iloc[:, :5].set_axis(["radius", "texture", "perimeter", "area", "smoothness"], axis=1)\nb["diagnosis"] = np.where(all_columns.target == 0, "malignant", "benign")\nprint(b.shape)\nb.head()`,
      `print(b.diagnosis.value_counts().to_dict())`,
      `b.describe()`,
      `pl.DataFrame(b.to_dict("list")).group_by("diagnosis").mean().sort("diagnosis")`,
      `b.drop(columns="diagnosis").corr().round(3)`,
      `from sklearn.model_selection import train_test_split\nX, y = b.drop(columns="diagnosis"), b.diagnosis == "malignant"\nX_tr, X_te, y_tr, y_te = train_test_split(X, y, random_state=1)\nprint(f"train: {X_tr.shape}, test: {X_te.shape}")`,
      `from sklearn.linear_model import LogisticRegression\nfrom sklearn.naive_bayes import GaussianNB\nfrom sklearn import metrics\nmodels = {"logistic": LogisticRegression(max_iter=5000), "bayes": GaussianNB()}\nscore = {}\nfor name, m in models.items():\n    m.fit(X_tr, y_tr)\n    score[name] = m.score(X_te, y_te), metrics.roc_auc_score(y_te, m.predict_proba(X_te)[:, 1])\n    print(f"{name:>10}  accuracy={score[name][0]:.4f}  AUC={score[name][1]:.4f}")`,
      `pred = models["logistic"].predict(X_te)\nprint(metrics.confusion_matrix(y_te, pred))`,
      `tn, fp, fn, tp = metrics.confusion_matrix(y_te, pred).ravel()\nprint("Sensitivity", tp / (tp + fn))\nprint("Specificity", tn / (tn + fp))\nprint("Missed cancers:", fn)`,
      `from sklearn.decomposition import PCA\npca = PCA().fit((X - X.mean()) / X.std())\nprint("Explained variance:", pca.explained_variance_ratio_.round(3))`,
      `from scipy import stats\nu = stats.mannwhitneyu(b.texture[y], b.texture[~y])\nu`,
      `d = (b.radius[y].mean() - b.radius[~y].mean()) / b.radius.std()\nprint(f"Cohen's d for radius: {d:.2f}")`,
    ],
    sentences: lines(`
      Of {len(b)|0} tumours, {y.sum()|0} are malignant and {(~y).sum()|0} benign.
      Malignant tumours are larger, with a mean radius of {b.radius[y].mean()|1} versus {b.radius[~y].mean()|1}.
      Their area averages {b.area[y].mean()|0}.
      The largest area is {b.area.max()|,0}, and the median {b.area.median()|1}.
      Radius and perimeter are nearly redundant (r = {b.radius.corr(b.perimeter)|3}).
      I held out {len(X_te)|0} cases for testing.
      Logistic regression reaches {score["logistic"][0]|%1} accuracy (AUC {score["logistic"][1]|2}).
      Naive Bayes scores an AUC of {score["bayes"][1]|3}.
      Sensitivity is {tp / (tp + fn)|%0} and specificity {tn / (tn + fp)|%0}, so {fn|0} cancers were missed.
      The first component carries {pca.explained_variance_ratio_[0]|%0} of the variance.
      Texture differs too (U = {u.statistic|,0}, p = {u.pvalue|e1}).
      The effect size for radius is large, at {d|2}.`),
  },
  {
    name: "provinces and quakes, in R",
    language: "r",
    cells: [
      `str(swiss)\nhead(swiss)`,
      `summary(swiss)`,
      `round(cor(swiss), 2)`,
      `swiss[order(-swiss$Fertility)[1:3], ]`,
      `full <- lm(Fertility ~ ., swiss)\nsummary(full)`,
      `round(confint(full), 2)`,
      `catholic <- swiss$Catholic > 50\ntt <- t.test(swiss$Fertility[catholic], swiss$Fertility[!catholic])\ntt`,
      `cat("Mostly Catholic provinces:", sum(catholic), "of", length(catholic), "\\n")`,
      `dim(quakes)\nsummary(quakes$mag)`,
      `deep <- ifelse(quakes$depth > 300, "deep", "shallow")\nround(100 * prop.table(table(deep)), 1)`,
      `aggregate(cbind(mag, stations) ~ deep, quakes, mean)`,
      `list(max_depth = max(quakes$depth), r = cor(quakes$mag, quakes$stations))`,
    ],
    sentences: lines(`
      The table covers {nrow(swiss)|0} provinces.
      Fertility averages {mean(swiss$Fertility)|1}, and spans {min(swiss$Fertility)|1} to {max(swiss$Fertility)|1}.
      Franches-Mnt has the highest fertility ({max(swiss$Fertility)|1}).
      Education has the strongest link with fertility (r = {cor(swiss$Fertility, swiss$Education)|2}).
      A point more of education lowers fertility by {-coef(full)[["Education"]]|2} (95% CI {confint(full)["Education", 1]|2} to {confint(full)["Education", 2]|2}).
      Examination adds nothing once that is known (p = {coef(summary(full))["Examination", 4]|2}).
      The model explains {summary(full)$r.squared|%0} of the variance, with a residual standard error of {sigma(full)|1}.
      The {sum(catholic)|0} mostly Catholic provinces have a mean of {tt$estimate[[1]]|1}, against {tt$estimate[[2]]|1} elsewhere (p = {tt$p.value|3}).
      The {nrow(quakes)|,0} earthquakes have a median magnitude of {median(quakes$mag)|1}.
      {mean(deep == "deep")|%1} were deep, the deepest at {max(quakes$depth)|0} km.
      Shallow ones are a little stronger ({mean(quakes$mag[deep == "shallow"])|2} vs {mean(quakes$mag[deep == "deep"])|2}).
      Magnitude and the number of stations correlate at {cor(quakes$mag, quakes$stations)|2}.`),
  },
];
