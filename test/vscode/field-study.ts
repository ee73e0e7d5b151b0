// A small study, with made-up data: three tables, a model and three figures. One density has its digits swapped.
import { cell } from "../support/model-server";

const PLOTS = Array.from({ length: 30 }, (_, index) => index + 1);
const SITES = { north: 820, east: 410, south: 150 };
const MISTYPED = 17;

const densityOf = (plot: number) => 1 + ((plot * 7 + 10) % 30) / 10;
const biomassOf = (plot: number) => 10 + 0.7 * densityOf(plot) + (((plot * 13) % 11) - 5) / 4;
const csv = (header: string, rows: unknown[][]) => `${[header, ...rows].join("\n")}\n`;

export function plots({ corrected }: { corrected: boolean }) {
  const typed = (plot: number) => (plot === MISTYPED && !corrected ? 9.1 : densityOf(plot));
  return csv(
    "plot,site,density",
    PLOTS.map((plot) => [plot, Object.keys(SITES)[plot % 3], typed(plot).toFixed(1)]),
  );
}

export const DATA = {
  "plots.csv": plots({ corrected: false }),
  "sites.csv": csv("site,elevation", Object.entries(SITES)),
  "harvest.csv": csv(
    "plot,biomass",
    PLOTS.map((plot) => [plot, biomassOf(plot).toFixed(2)]),
  ),
};

export const JOIN = `import pandas as pd

plots, sites, harvest = pd.read_csv("plots.csv"), pd.read_csv("sites.csv"), pd.read_csv("harvest.csv")
clean = plots.merge(sites, on="site").merge(harvest, on="plot")
clean.to_csv("clean.csv", index=False)`;

export const FIT = `import statsmodels.formula.api as smf

fit = smf.ols("biomass ~ density + elevation", pd.read_csv("clean.csv")).fit()
print(fit.summary())`;

const SCATTER = `import matplotlib.pyplot as plt

data = pd.read_csv("clean.csv")
figure, axes = plt.subplots(figsize=(4, 2.6), layout="constrained")
axes.scatter(data.density, data.biomass)
axes.axline((0, fit.params.Intercept + fit.params.elevation * data.elevation.mean()), slope=fit.params.density, color="black")
axes.set(xlabel="Density", ylabel="Biomass", xlim=(0, 10), ylim=(9, 14))
figure.savefig("figure1.png", dpi=130)`;

/** The correction changes the table that it reads, and none of the columns that it draws. */
const BARS = `figure2, bars = plt.subplots(figsize=(4, 2.6), layout="constrained")
pd.read_csv("clean.csv").groupby("site").biomass.mean().plot.bar(ax=bars, rot=0)
figure2.savefig("figure2.png")`;

const BOXES = `clean <- read.csv("clean.csv")
png("figure3.png", 520, 338)
boxplot(density ~ site, clean)
invisible(dev.off())`;

/** The model's replies. */
export const ANALYSIS = [
  ...[JOIN, FIT, SCATTER, BARS].map((code) => cell(code)),
  cell(BOXES, "r"),
  "The figures are ready.",
];
