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
/** One of them in a generated session, and all in one that was written by hand. */
type Sample = (paths: string[]) => string[];

/** Never rejects: a session that cannot be played to its end is one more observation. */
export async function judge(session: Session) {
  const observations: Observation[] = [];
  const fault = await play(session, async (now) => {
    const count: Count = (outcome, happened, what) =>
      observations.push({ outcome, report: happened ? `${what}\n${now.story}` : null });
    const truth = await Truth.of(now.world, now.past);
    await checkStates(now, truth, count);
    if (!now.isLast) return;
    // A replay or an export costs as much as the session, so few results get one.
    const dice = new Dice(session.seed ?? 0);
    const some: Sample = (paths) => (session.seed === undefined || paths.length === 0 ? paths : [dice.pick(paths)]);
    await checkVerdicts(now, truth, some, count);
    await checkExports(now, truth, some, session.exportAs ?? "script", count);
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

async function checkVerdicts({ assay }: Moment, truth: Truth, some: Sample, count: Count) {
  const changed = some(truth.changed);
  for (const path of [...changed, ...some(await truth.beyondDispute())]) {
    const { verdict, error, differences } = await within(assay.provenance.reproduce(path), `a replay of ${path}`);
    const what = `${path} is ${verdict} ${error ?? JSON.stringify(differences)}.`;
    if (changed.includes(path)) count("false identical", verdict === "identical", what);
    else count("needlessly not identical", verdict !== "identical", what);
  }
}

async function checkExports({ assay, world }: Moment, truth: Truth, some: Sample, format: ExportFormat, count: Count) {
  const changed = some(truth.changed.filter((path) => world.read(path) !== null));
  for (const path of [...changed, ...some(await truth.beyondDispute())]) {
    const exported = await within(assay.provenance.export({ path }, format), `an export of ${path}`);
    const { exitCode, stderr, bytes } = await within(runExport(exported, world, path), `the export of ${path} to run`);
    const what = `The ${format} for ${path} exited with ${exitCode}. ${stderr}`;
    const isSame = same(bytes, world.read(path));
    if (changed.includes(path)) count("export that misses a change", exitCode === 0 && isSame, what);
    else {
      count("export that fails", exitCode !== 0, what);
      count("export with other bytes", exitCode === 0 && !isSame, what);
    }
  }
}
