import { cell } from "../../test/support/model-server";

export const QUESTION = "Which year was wettest? Plot it.";

const CODE = `import pandas as pd

df = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
rain = df.groupby(df.date.dt.year).precipitation.sum()
ax = rain.plot.bar(rot=0, ylabel="mm", xlabel="", figsize=(5, 1.9))
ax.figure.savefig("rain.png", bbox_inches="tight", dpi=200)
rain.to_frame("mm").rename_axis(None).T`;

/** The model's replies to the question. They leave `df` and `rain` in the kernel, and rain.png in the workspace. */
export const REPLIES = [
  `I'll add up the precipitation of each year.\n\n${cell(CODE)}`,
  "**2014 was the wettest year**, with 1232.8 mm, just ahead of 2012 with 1226.0 mm. The driest was 2013, with 828.0 mm.",
];
