import { execa } from "execa";
import { join } from "node:path";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";

type Displays = Record<"table" | "figure" | "plotly" | "vegaLite", Record<string, string>>;

let made: Promise<Displays> | undefined;

/** A table, a figure and two charts, as pandas, matplotlib, Plotly and Altair make them. */
export function realDisplays() {
  const data = join(REPOSITORY, "examples", "weather", "seattle-weather.csv");
  return (made ??= execa(SCIENCE_PYTHON, [join(import.meta.dirname, "displays.py"), data]).then(({ stdout }) =>
    JSON.parse(stdout),
  ));
}
