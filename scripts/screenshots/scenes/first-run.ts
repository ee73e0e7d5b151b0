import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Stage } from "../stage";

export default async function (stage: Stage) {
  const { window } = stage;
  const launchers = { gpu: { type: "ssh", host: "gpu1", python: "/opt/sci/bin/python" } };
  writeFileSync(join(window.home, "config.json"), JSON.stringify({ launchers }));
  await window.set("assay.approval", undefined);
  await stage.resizeSidebar(340);
  await window.chat.getByRole("button", { name: /^Take the tour/ }).waitFor();
  await window.execute("assay.getStarted");
  await window.page.getByText("Choose an environment").waitFor();
  await stage.shoot("first-run");

  await window.execute("workbench.action.closeAllEditors");
  await stage.show("seattle-weather.csv");
  await window.status(".venv").click();
  await window.quickPickRow("gpu").waitFor();
  await stage.shoot("environments");
}
