import type { Entry } from "../../src/protocol/conversation";
import { marked } from "./marked";
import { approval, cell, child, printed, question, reply, shown, usage, type Scene } from "./chat";
import { realDisplays } from "./displays";

const CODE = `import pandas as pd

df = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
yearly = df.groupby(df.date.dt.year).precipitation.sum()  # mm
yearly.plot.bar().figure.savefig("out/rain.png")
print(yearly.idxmax(), round(yearly.max(), 1))`;

const ARTIFACT = { version: 1, sha256: "ab".repeat(32), attribution: "observed" } as const;

export const SESSIONS = ["Rain in Seattle", "Outliers in the wind readings, by station and by month", "Tour"].map(
  (title, index) => ({
    key: `editor:${index + 1}`,
    title,
    updatedAt: new Date(Date.now() - index * 5e7).toISOString(),
  }),
);

/** A question, its cell and its answer. */
export async function answered(): Promise<Entry[]> {
  const { table, figure } = await realDisplays();
  const answer = `**2014** was the wettest year, with 1,232.8 mm: about 17% above the long-term mean, $\\bar{x} = \\frac{1}{n}\\sum x_i$.

| Year | Rain (mm) |
| --- | --: |
| 2012 | 1226.0 |
| 2013 | 828.0 |

The totals are in \`yearly\`, and the plot is [rain.png](out/rain.png).`;
  const numbers = marked(answer, {
    "1,232.8": "computed",
    "17%": "unsourced",
    "1226.0": "computed",
    "828.0": "computed",
  });
  return [
    question("q1", "Which year was wettest? Plot it.", ["seattle-weather.csv"]),
    { id: "t1", type: "tool", name: "read_file", arguments: {}, status: "ok", detail: "seattle-weather.csv: 48 kB" },
    reply("a1", "I'll total the precipitation by year.", { reasoning: "The dates are ISO, so they parse." }),
    cell("c1", CODE, {
      outputs: [printed("2014 1232.8\n"), shown(table), shown(figure)],
      artifacts: [
        { ...ARTIFACT, kind: "file", path: "out/rain.png" },
        { ...ARTIFACT, kind: "figure", path: "figures/c1-1.png" },
      ],
      undoable: ["out/rain.png"],
    }),
    reply("a2", answer, { numbers }),
  ];
}

/** Everything that can be in progress, or go wrong, at once. */
export function busy(): [Entry[], Scene] {
  const error = { name: "KeyError", message: "'rain'", traceback: "Traceback:\n  line 1\nKeyError: 'rain'" };
  const change = { path: "notes.md", before: "# Notes\nDry: 2012\n", after: "# Notes\nDry: 2013\n" };
  const log = Array.from({ length: 30 }, (_, epoch) => `epoch ${epoch} \x1b[32mok\x1b[0m \x1b[1;33mslow\x1b[0m`);
  const entries: Entry[] = [
    question("q1", "Model each station."),
    cell("c0", 'df["rain"]', { status: "error", error, note: "The cell failed on line 1." }),
    {
      id: "n1",
      type: "notice",
      level: "warning",
      text: "The server is cutting the prompt. Raise its context setting.",
    },
    cell("b1", "train(epochs=200)", { author: "background", status: "running", outputs: [printed(log.join("\n"))] }),
    cell("c1", "results = host.delegate(tasks)", {
      status: "running",
      subCalls: { total: 10, finished: 8, reused: 7, tokensSaved: 15_400 },
    }),
    cell("c2", CODE, { status: "waiting" }),
  ];
  const children = [
    child("north", { state: "ended", stopReason: "submitted" }),
    child("south"),
    child("east", { state: "ended", stopReason: "error", error: "The model server did not answer." }),
    child("west", { state: "queued" }),
  ];
  const approvals = [
    approval("c2", CODE),
    approval("t9", "", { name: "edit_file", change, childName: "south", agentId: "agent-south" }),
  ];
  return [
    entries,
    { view: { running: true, children, approvals, usage: usage(48_200) }, context: { offerSandbox: true } },
  ];
}
