import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cell } from "../../../test/support/model-server";
import { treeView } from "../../../test/support/vscode-trees";
import type { Stage } from "../stage";

const CELLS = [
  'import pandas as pd\n\ndf = pd.read_csv("seattle-weather.csv", parse_dates=["date"])',
  "df.describe()",
  'rain = df.groupby(df.date.dt.year).precipitation.sum()\nrain.round(1).to_csv("rain.csv")',
  `rain = pd.read_csv("rain.csv", index_col=0).precipitation
ax = rain.plot.bar(rot=0, ylabel="mm", xlabel="", figsize=(5, 2.4))
ax.figure.savefig("rain.png", bbox_inches="tight", dpi=150)`,
];

export default async function (stage: Stage) {
  const { window, server } = stage;
  server.script([...CELLS.map((code) => cell(code)), "2014 was the wettest year, with 1232.8 mm."]);
  await window.ask("Which year was wettest? Plot it.");
  await window.chat.getByText("was the wettest year").waitFor();

  await stage.resizeSidebar(340);
  await treeView(window, "Chat").header.click();
  await window.execute("assay.generations.focus");
  await window.execute("assay.artifacts.focus");
  const { mouse } = window.page;
  const { x, y } = (await treeView(window, "Kernel Generations").header.boundingBox())!;
  await mouse.move(x + 100, y);
  await mouse.down();
  await mouse.move(x + 100, 440, { steps: 4 });
  await mouse.up();
  await treeView(window, "Kernel Generations").unfold("live · .venv", "rain = pd.read_csv");
  await treeView(window, "Artifacts").unfold("rain.png", "Version 1");
  await window.treeItem("Version 1").click();
  const page = await window.panel("Provenance: rain.png");
  await page.getByRole("img", { name: "rain.png" }).waitFor();
  await stage.shoot("provenance");

  const data = join(window.workspace, "seattle-weather.csv");
  writeFileSync(data, readFileSync(data, "utf8").replaceAll(/^(2013-0[1-3]-\d\d),0\.0/gm, "$1,6.0"));
  await page.getByText("Source changed", { exact: true }).waitFor();
  await page.getByRole("button", { name: "Reproduce" }).click();
  await page.getByRole("heading", { name: "Reproduce rain.png?" }).waitFor();
  await stage.shoot("reproduce-plan");

  await page.getByRole("button", { name: /^Run \d cells/ }).click();
  await page.getByRole("heading", { name: "Different" }).waitFor({ timeout: 180_000 });
  await window.execute("workbench.view.explorer");
  await stage.shoot("reproduce");
}
