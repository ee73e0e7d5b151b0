import { cell, never } from "../../../test/support/model-server";
import type { Stage } from "../stage";

const DELEGATE = `import pandas as pd

df = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
reports = host.delegate(
    [{"name": c, "request": f"Find the extremes of {c}."}
     for c in ["precipitation", "temp_max", "wind"]],
    share=["df"])`;

export default async function (stage: Stage) {
  const { window, server } = stage;
  server.script((request) => {
    const column = /extremes of (\w+)/.exec(request.messages[1]!.text)?.[1];
    if (!column) return `One child can take each column.\n\n${cell(DELEGATE)}`;
    if (!request.messages.some(({ role }) => role === "assistant")) {
      return `I'll start with the five highest days.\n\n${cell(`df.nlargest(5, "${column}")`)}`;
    }
    return column === "wind" ? "The windiest day is listed above." : never(request);
  });

  await stage.resizeSidebar(560);
  await window.ask("Study rain, heat and wind, side by side.");
  await window.execute("assay.agents.focus");
  await window.treeItem(/wind.*done/).waitFor();
  await window.treeItem(/precipitation.*running/).click();
  await (await window.panel("precipitation")).getByRole("table").waitFor();
  await stage.shoot("agents");
}
