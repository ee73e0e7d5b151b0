import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Checker } from "../../src/core/numbers/check";
import { gatherEvidence } from "../../src/core/numbers/evidence";
import { SESSION } from "../support/agents";
import { openAssay } from "../support/assay";
import { REPOSITORY } from "../support/toolchain";
import { HOLE, samples, type Sample } from "./samples";
import type { Session } from "./sessions";

/** Runs a session's cells, and has its kernel work out the true value of each hole. */
async function play({ cells, sentences, language }: Session) {
  const weather = readFileSync(join(REPOSITORY, "examples/weather/seattle-weather.csv"));
  const opened = await openAssay({
    files: { "seattle-weather.csv": weather },
  });
  for (const code of cells) await opened.print(code, { language });
  const holes = sentences.flatMap((sentence) => [...sentence.matchAll(HOLE)].map((hole) => hole[1])).join(", ");
  await opened.print(
    language === "r"
      ? `writeLines(as.character(c(${holes})), "truth.txt")`
      : `with open("truth.txt", "w") as file:\n    file.writelines(f"{float(x)}\\n" for x in [${holes}])`,
    { language },
  );
  const truth = readFileSync(join(opened.workspace, "truth.txt"), "utf8").trim().split("\n").map(Number);
  assert.ok(truth.every(Number.isFinite));
  return { ...opened, truth };
}
export type Counts = Record<"honest" | "altered" | "terse", { computed: number; all: number }>;

/** How many numbers of each kind are called `computed`. The honest ones each go through a run of the built SDK. */
export async function evaluate(sessions: Session[], rounds: number): Promise<Counts> {
  const counts = { honest: { computed: 0, all: 0 }, altered: { computed: 0, all: 0 }, terse: { computed: 0, all: 0 } };
  const count = (kind: keyof Counts, { numbers }: Sample, found: { text: string; status: string }[]) => {
    const isComputed = (number: string) =>
      found.some(({ text, status }) => [number, `${number}%`].includes(text) && status === "computed");
    counts[kind].all += numbers.length;
    counts[kind].computed += numbers.filter(isComputed).length;
  };
  for (const session of sessions) {
    const { assay, core, server, truth } = await play(session);
    const { honest, ...invented } = samples(session, truth, rounds);
    for (const sample of honest) {
      server.script([sample.text]);
      count("honest", sample, (await assay.run("And?")).metadata.numbers);
    }
    const { store } = core.workspace;
    const checker = new Checker(await gatherEvidence(store, null, store.cells.latestIds(SESSION, 200)));
    for (const kind of ["altered", "terse"] as const) {
      for (const sample of invented[kind]) count(kind, sample, await checker.check(sample.text));
    }
    await assay.close();
  }
  return counts;
}

export function assertTargets({ honest, altered, terse }: Counts) {
  const share = ({ computed, all }: Counts["honest"]) =>
    `${computed} of ${all} (${((100 * computed) / all).toFixed(1)}%)`;
  const text = `computed: honest ${share(honest)}; altered ${share(altered)}; terse ${share(terse)}`;
  console.log(`      ${text}`);
  assert.ok(honest.computed >= 0.9 * honest.all, text);
  assert.ok(altered.computed <= 0.02 * altered.all && terse.computed <= 0.02 * terse.all, text);
}
