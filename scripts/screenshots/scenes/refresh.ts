import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { SCIENCE_PYTHON } from "../../../test/support/toolchain";
import { ANALYSIS, DATA, plots } from "../../../test/vscode/field-study";
import type { Stage } from "../stage";

export default async function (stage: Stage) {
  const { window, server } = stage;
  for (const [name, text] of Object.entries(DATA)) writeFileSync(join(window.workspace, name), text);
  await window.selectEnvironment(SCIENCE_PYTHON, "science");
  server.script(ANALYSIS);
  await window.ask("Does density affect biomass? Make the figures.");
  await window.chat.getByText("The figures are ready.").waitFor();

  writeFileSync(join(window.workspace, "plots.csv"), plots({ corrected: true }));
  await window.execute("workbench.view.explorer");
  await stage.resizeSidebar(240);
  await window.execute("assay.refreshAll");
  const page = await window.panel("What Changed");
  await page.getByRole("article", { name: "figure1.png" }).getByRole("img", { name: "After" }).waitFor();
  await stage.shoot("refresh");
}
