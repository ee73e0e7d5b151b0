// Holds each mark of a session against what the plain interpreters give.
import { within } from "../support/waiting";
import { play, type Moment } from "./player";
import { codeOf, type Session } from "./session";
import type { Observation, Outcome } from "./tally";
import { Truth } from "./truth";

type Count = (outcome: Outcome, happened: boolean, what: string) => void;

/** Never rejects: a session that cannot be played to its end is one more observation. */
export async function judge(session: Session) {
  const observations: Observation[] = [];
  const fault = await play(session, async (now) => {
    const count: Count = (outcome, happened, what) =>
      observations.push({ outcome, report: happened ? `${what}\n${now.story}` : null });
    const truth = await Truth.of(now.world, now.past);
    await checkStates(now, truth, count);
    if (now.isLast) await checkVerdicts(now, truth, count);
  }).then(() => null, String);
  observations.push({ outcome: "broken session", report: fault });
  return observations;
}

async function checkStates({ assay, world, past }: Moment, truth: Truth, count: Count) {
  const opaque = past.some(
    (step) => step.type === "cell" && (step.language === "r" || /subprocess\./.test(codeOf(step))),
  );
  const listed = await within(assay.provenance.artifacts(), "the artifacts");
  for (const path of world.versions.keys()) {
    const artifact = listed.find((each) => each.path === path);
    // The release of 0.1.0 has only `stale`.
    const state = artifact ? (artifact.state ?? (artifact.stale ? "stale" : "current")) : "unrecorded";
    const what = `${path} is ${state} ${JSON.stringify(artifact?.reasons ?? [])}.`;
    if (!truth.upToDate.includes(path)) count("false current", state === "current", what);
    else if (state === "current" || !(await truth.isDisputable(path))) {
      count("needlessly stale", state !== "current" && state !== "unknown", what);
      count(opaque ? "unknown, with R or a subprocess" : "unknown, in plain Python", state === "unknown", what);
    }
  }
}

/** A replay costs as much as the session, so only two results get one. The later ones have the longer history. */
async function checkVerdicts({ assay, world }: Moment, truth: Truth, count: Count) {
  const changed = [...world.versions.keys()].filter((path) => !truth.rebuilt.includes(path)).slice(-1);
  for (const path of [...changed, ...truth.upToDate.slice(-1)]) {
    const { verdict, error, differences } = await within(assay.provenance.reproduce(path), `a replay of ${path}`);
    const what = `${path} is ${verdict} ${error ?? JSON.stringify(differences)}.`;
    if (changed.includes(path)) count("false identical", verdict === "identical", what);
    else count("needlessly not identical", verdict !== "identical", what);
  }
}
