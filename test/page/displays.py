"""Prints, as JSON, what the real libraries display for the example data."""

import base64
import io
import json
import sys

import altair as alt
import matplotlib.figure
import pandas as pd
import plotly.express as px

weather = pd.read_csv(sys.argv[1], parse_dates=["date"])
yearly = weather.groupby(weather.date.dt.year.rename("year"))[["precipitation", "wind"]].sum().round(1)

figure = matplotlib.figure.Figure(figsize=(5, 2.8), layout="tight")
yearly.precipitation.plot.bar(ax=figure.subplots(), ylabel="mm", rot=0)
png = io.BytesIO()
figure.savefig(png, format="png")

bars = alt.Chart(yearly.reset_index()).mark_bar().encode(x="year:O", y="precipitation", tooltip=["precipitation"])
displays = {
    "table": {"text/html": yearly.to_html()},
    "figure": {"image/png": base64.b64encode(png.getvalue()).decode()},
    # Past 1,000 points Plotly Express asks for WebGL.
    "plotly": {"application/vnd.plotly.v1+json": px.scatter(weather, x="temp_max", y="wind").to_json()},
    "vegaLite": {"application/vnd.vegalite.v6+json": bars.to_json()},
}
json.dump(displays, sys.stdout)
