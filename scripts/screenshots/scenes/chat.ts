import type { Stage } from "../stage";
import { QUESTION, REPLIES } from "../wettest-year";

export default async function (stage: Stage) {
  const { window, server } = stage;
  server.script(REPLIES);
  await window.set("assay.approval", "ask");
  await stage.resizeSidebar(600);
  await stage.show("seattle-weather.csv");

  await window.ask(QUESTION);
  await window.chat.getByRole("group", { name: "Approval" }).waitFor();
  await stage.shoot("approval");

  await window.press("Run");
  await window.chat.getByRole("link", { name: "1232.8" }).waitFor();
  await stage.shoot("chat");
}
