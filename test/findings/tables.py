"""Writes the corpus's tables from plotly, statsmodels and scikit-learn into the folder that it is given."""

import sys
from pathlib import Path

import plotly.data
import sklearn.datasets
import statsmodels.datasets

folder = Path(sys.argv[1])
for name in ("carshare", "election", "experiment", "gapminder", "iris", "medals_long", "stocks", "tips", "wind"):
    getattr(plotly.data, name)().to_csv(folder / f"{name}.csv", index=False)
for name in ("anes96", "elnino", "fair", "fertility", "grunfeld", "longley", "macrodata", "nile", "sunspots"):
    getattr(statsmodels.datasets, name).load_pandas().data.to_csv(folder / f"{name}.csv", index=False)
statsmodels.datasets.co2.load_pandas().data.to_csv(folder / "co2.csv", index_label="date")
statsmodels.datasets.statecrime.load_pandas().data.to_csv(folder / "statecrime.csv")
sklearn.datasets.load_diabetes(as_frame=True, scaled=False).frame.to_csv(folder / "diabetes.csv", index=False)
sklearn.datasets.load_wine(as_frame=True).frame.to_csv(folder / "wine.csv", index=False)
