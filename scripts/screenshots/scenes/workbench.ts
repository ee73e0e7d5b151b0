import type { Stage } from "../stage";
import { QUESTION, REPLIES } from "../wettest-year";

export default async function (stage: Stage) {
  const { window, server } = stage;
  const { keyboard } = window.page;
  server.script(REPLIES);
  await window.ask(QUESTION);
  await window.chat.getByRole("link", { name: "1232.8" }).waitFor();
  await window.execute("assay.variables.focus");
  await window.treeItem(/^dfDataFrame/).waitFor();

  await window.execute("assay.openConsole");
  await keyboard.insertText("storms = df[df.precipitation > 30]\nlen(storms)");
  await keyboard.press("Shift+Enter");
  await window.treeItem(/^stormsDataFrame/).waitFor();
  await keyboard.type('storms["');
  await window.page.locator(".suggest-widget .monaco-list-row", { hasText: "precipitation" }).waitFor();
  await stage.shoot("console");

  await keyboard.press("Escape");
  await stage.resizeSidebar(340);
  await window.treeItem(/^dfDataFrame/).click();
  const viewer = await window.panel("Data: df");
  const heading = viewer.getByRole("columnheader", { name: /precipitation/ });
  await heading.click();
  await heading.click();
  await viewer.getByRole("textbox", { name: "Value" }).fill("0");
  await viewer.getByRole("button", { name: "Add Filter" }).click();
  await viewer.getByRole("img", { name: "Histogram from 0.3 to 55.9" }).waitFor();
  await stage.shoot("data-viewer");
}
