import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cell } from "../../../test/support/model-server";
import { treeView } from "../../../test/support/vscode-trees";
import type { Stage } from "../stage";

const KINDS = "weather,kind\ndrizzle,wet\nfog,dry\nrain,wet\nsnow,wet\nrain,stormy\nsun,dry\n";
const CELL = `import pandas as pd

days = pd.read_csv("seattle-weather.csv")
kinds = pd.read_csv("kinds.csv")
wet = days[days.precipitation > 0]
both = wet.merge(kinds, on="weather")
rain = both.groupby("kind").precipitation.sum()
rain.to_csv("rain.csv")`;

export default async function (stage: Stage) {
  const { window, server } = stage;
  writeFileSync(join(window.workspace, "kinds.csv"), KINDS);
  const answer =
    "These totals are wrong: `kinds.csv` lists rain twice, so each rainy day counts twice. Which kind is it?";
  server.script([cell(CELL), answer]);
  await window.ask("How much rain fell in each kind of weather?");
  await window.chat.getByText("These totals are wrong").waitFor();

  await window.execute("assay.artifacts.focus");
  await treeView(window, "Artifacts").unfold("rain.csv", "Version 1");
  await window.treeItem("Version 1").click();
  await treeView(window, "Artifacts").header.click();
  const page = await window.panel("Provenance: rain.csv");
  await page.getByRole("heading", { name: "Where did my rows go?" }).waitFor();
  await stage.shoot("findings");

  await window.chat.getByRole("button", { name: "Dismiss finding" }).first().click();
  await page.getByRole("button", { name: "Show 1 dismissed finding" }).waitFor();
}
