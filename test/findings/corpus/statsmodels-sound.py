# %% setup
import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

# %% sound: a formula
cars = pd.read_csv("data/mtcars.csv")
fit = smf.ols("mpg ~ wt + hp", data=cars).fit()
fit.params

# %% sound: its intervals
fit.conf_int().join(fit.pvalues.rename("p"))

# %% sound: residuals joined back
cars.join(fit.resid.rename("residual")).nlargest(3, "residual").model

# %% sound: a prediction
fit.get_prediction(pd.DataFrame({"wt": [2.5, 3.5], "hp": [100, 200]})).summary_frame()

# %% sound: arrays
sm.OLS(cars.mpg, sm.add_constant(cars[["wt", "qsec"]])).fit().rsquared

# %% sound: plain NumPy arrays
sm.OLS(cars.mpg.to_numpy(), np.column_stack([np.ones(32), cars.disp])).fit().params


# %% sound: a function of the cell in a formula
def per_hundred(miles):
    return 235.2 / miles


smf.ols("per_hundred(mpg) ~ np.log(wt)", cars).fit().params


# %% sound: a local variable in a formula
def centred_fit(table):
    centre = table.wt.mean()
    return smf.ols("mpg ~ I(wt - centre)", table).fit().params, centre


centred_fit(cars)

# %% sound: a logit
smf.logit("am ~ wt", cars).fit(disp=0).params

# %% sound: a subset that is asked for
smf.ols("mpg ~ wt", cars, subset=cars.cyl > 4).fit().nobs

# %% sound: an analysis of variance
teeth = pd.read_csv("data/toothgrowth.csv")
sm.stats.anova_lm(smf.ols("len ~ C(dose) * supp", teeth).fit(), typ=2)

# %% sound: gaps only in columns that the model does not use
air = pd.read_csv("data/airquality.csv")
smf.ols("Temp ~ Wind + C(Month)", air).fit().nobs

# %% sound: complete cases, asked for
smf.ols("Ozone ~ Temp + Wind", air.dropna(subset=["Ozone"])).fit().params

# %% sound: interpolation before the fit
smf.ols("Ozone ~ Q('Solar.R')", air.interpolate()).fit().nobs

# %% sound: a model that refuses gaps
smf.ols("Wind ~ Temp", air, missing="raise").fit().params

# %% sound: a Poisson model
quakes = pd.read_csv("data/quakes.csv")
smf.glm("stations ~ mag + depth", quakes, family=sm.families.Poisson()).fit().params

# %% sound: a mixed model
chicks = pd.read_csv("data/chickweight.csv")
smf.mixedlm("weight ~ Time", chicks, groups=chicks.Chick).fit().fe_params.round(3)

# %% sound: estimating equations
smf.gee("weight ~ Time + C(Diet)", "Chick", chicks).fit().params.round(3)

# %% sound: a fit for each group
{diet: round(smf.ols("weight ~ Time", part).fit().params["Time"], 3) for diet, part in chicks.groupby("Diet")}

# %% sound: clustered errors
firms = pd.read_csv("data/grunfeld.csv")
groups = firms.firm.astype("category").cat.codes
smf.ols("invest ~ value + capital + C(firm)", firms).fit(cov_type="cluster", cov_kwds={"groups": groups}).bse["value"]

# %% sound: lags, with the first year dropped in so many words
firms["last_value"] = firms.groupby("firm").value.shift()
smf.ols("invest ~ last_value", firms.dropna()).fit().nobs

# %% sound: a survey with small codes
anes = pd.read_csv("data/anes96.csv")
sm.Logit(anes.vote, sm.add_constant(anes[["selfLR", "age", "educ"]])).fit(disp=0).params

# %% sound: a test of a cross table
sm.stats.Table(pd.crosstab(anes.educ, anes.vote)).test_nominal_association().pvalue

# %% sound: a probit
fair = pd.read_csv("data/fair.csv")
smf.probit("I((affairs > 0) * 1) ~ rate_marriage + age", fair).fit(disp=0).params

# %% sound: a quantile regression
diabetes = pd.read_csv("data/diabetes.csv")
smf.quantreg("target ~ bmi + bp", diabetes).fit(q=0.5).params.round(2)

# %% sound: a robust regression
sm.RLM(diabetes.target, sm.add_constant(diabetes.bmi)).fit().params.round(2)

# %% sound: weights
gap = pd.read_csv("data/gapminder.csv").query("year == 2007")
smf.wls("lifeExp ~ np.log(gdpPercap)", gap, weights=gap["pop"]).fit().params

# %% sound: an autoregression
sun = pd.read_csv("data/sunspots.csv")
sm.tsa.AutoReg(sun.SUNACTIVITY, lags=3).fit().params

# %% sound: a state-space model takes gaps as they are
co2 = pd.read_csv("data/co2.csv").co2.head(120)
sm.tsa.SARIMAX(co2, order=(1, 0, 0), trend="c").fit(disp=0).nobs

# %% sound: differences
macro = pd.read_csv("data/macrodata.csv")
growth = np.log(macro[["realgdp", "realcons"]]).diff().dropna()
smf.ols("realcons ~ realgdp", growth).fit().params

# %% sound: collinear data
longley = pd.read_csv("data/longley.csv")
sm.OLS.from_formula("TOTEMP ~ GNP + POP + YEAR", longley).fit().rsquared

# %% sound: scikit-learn splits the rows
wine = pd.read_csv("data/wine.csv")
train, test = train_test_split(wine, random_state=0)
LinearRegression().fit(train[["proline"]], train.alcohol).score(test[["proline"]], test.alcohol)

# %% sound: penguins without gaps
penguins = pd.read_csv("data/penguins.csv")
known = penguins[penguins.sex.notna()]
smf.ols("body_mass ~ flipper_len + sex + species", known).fit().rsquared

# %% sound: multiple comparisons
print(sm.stats.multicomp.pairwise_tukeyhsd(known.bill_len, known.species))

# %% sound: logs of skewed sizes
sleep = pd.read_csv("data/msleep.csv")
smf.ols("sleep_total ~ np.log(bodywt)", sleep).fit().params

# %% sound: a table of coefficients is saved
table = pd.concat({"estimate": fit.params, "error": fit.bse}, axis=1)
table.to_csv("coefficients.csv")
pd.read_csv("coefficients.csv", index_col=0)

# %% sound: a fit is pickled and read back
fit.save("fit.pickle")
sm.load("fit.pickle").params

# %% sound: temperatures by month, made long
nino = pd.read_csv("data/elnino.csv").melt("YEAR", var_name="month", value_name="degrees")
smf.ols("degrees ~ YEAR + month", nino).fit().params["YEAR"]

# %% sound: an experiment
trial = pd.read_csv("data/experiment.csv")
smf.ols("experiment_1 ~ group * gender", trial).fit().pvalues.round(3)

# %% sound: two tables joined for a model
states = pd.read_csv("data/states.csv").merge(pd.read_csv("data/usarrests.csv"), on="state", suffixes=("", "_1973"))
smf.ols("Assault ~ Illiteracy + UrbanPop", states).fit().params
