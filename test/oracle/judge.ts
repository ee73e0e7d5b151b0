// Holds each mark of a session against what the plain interpreters give.
import type { ExportFormat } from "../../src/protocol/export";
import { within } from "../support/waiting";
import { runExport } from "./exports";
import { play, type Moment } from "./player";
import { Dice } from "./project";
import { codeOf, type Session } from "./session";
import type { Observation, Outcome } from "./tally";
import { Truth } from "./truth";
import { same } from "./world";

const STARTS_A_PROCESS = /subprocess\.|os\.system|multiprocessing|mclapply|system2/;

type Count = (outcome: Outcome, happened: boolean, what: string) => void;

/**
 * Never rejects: a session that cannot be played to its end is one more observation.
 *
 * A replay or an export costs as much as the session. So a generated session has each for just one result that has
 * changed and one that has not. With `sparing`, it has only the first of those four, and one other.
 */
export async function judge(session: Session, { sparing = false, statesOnly = false } = {}) {
  const observations: Observation[] = [];
  const dice = new Dice(session.seed ?? 0);
  const some = (paths: string[]) => (session.seed === undefined || paths.length === 0 ? paths : [dice.pick(paths)]);
  const fault = await play(session, async (now) => {
    const count: Count = (outcome, happened, what) =>
      observations.push({ outcome, report: happened ? `${what}\n${now.story}` : null });
    const truth = await Truth.of(now.world, now.past);
    await checkStates(now, truth, count);
    if (statesOnly || !now.isLast) return;
    const format = session.exportAs ?? "script";
    const other = dice.pick(["replay", "replay", "export", "export", "changed export"]);
    const wants = (check: string) => !sparing || check === other;
    for (const path of some(truth.changed)) await checkVerdict(now, path, true, count);
    for (const path of wants("replay") ? some(await truth.beyondDispute()) : [])
      await checkVerdict(now, path, false, count);
    for (const path of wants("export") ? some(await truth.beyondDispute()) : [])
      await checkExport(now, path, false, format, count);
    const onDisk = truth.changed.filter((path) => now.world.read(path) !== null);
    for (const path of wants("changed export") ? some(onDisk) : []) await checkExport(now, path, true, format, count);
  }).then(() => null, String);
  observations.push({ outcome: "broken session", report: fault });
  return observations;
}

async function checkStates({ assay, world, past }: Moment, truth: Truth, count: Count) {
  const cells = past.filter((step) => step.type === "cell");
  let unknown: Outcome = "unknown, in plain Python";
  if (cells.some(({ language }) => language === "r")) unknown = "unknown, with R";
  if (cells.some((cell) => STARTS_A_PROCESS.test(codeOf(cell)))) unknown = "unknown, with other processes";
  const listed = await within(assay.provenance.artifacts(), "the artifacts");
  for (const path of world.versions.keys()) {
    const artifact = listed.find((each) => each.path === path);
    // The release of 0.1.0 has only `stale`.
    const state = artifact ? (artifact.state ?? (artifact.stale ? "stale" : "current")) : "unrecorded";
    const what = `${path} is ${state} ${JSON.stringify(artifact?.reasons ?? [])}.`;
    if (!truth.upToDate.includes(path)) count("false current", state === "current", what);
    else if (state === "current" || !(await truth.isDisputable(path))) {
      count("needlessly stale", state !== "current" && state !== "unknown", what);
      count(unknown, state === "unknown", what);
    }
  }
}

async function checkVerdict({ assay }: Moment, path: string, hasChanged: boolean, count: Count) {
  const { verdict, error, differences } = await within(assay.provenance.reproduce(path), `a replay of ${path}`);
  const what = `${path} is ${verdict} ${error ?? JSON.stringify(differences)}.`;
  if (hasChanged) count("false identical", verdict === "identical", what);
  else count("needlessly not identical", verdict !== "identical", what);
}

async function checkExport(
  { assay, world }: Moment,
  path: string,
  hasChanged: boolean,
  format: ExportFormat,
  count: Count,
) {
  const exported = await within(assay.provenance.export({ path }, format), `an export of ${path}`);
  const { exitCode, stderr, bytes } = await within(runExport(exported, world, path), `the export of ${path} to run`);
  const what = `The ${format} for ${path} exited with ${exitCode}. ${stderr}`;
  const isSame = same(bytes, world.read(path));
  if (hasChanged) return count("export that misses a change", exitCode === 0 && isSame, what);
  count("export that fails", exitCode !== 0, what);
  count("export with other bytes", exitCode === 0 && !isSame, what);
}
