// Plays a session in Assay, and holds each mark against what the plain interpreters give.
import assert from "node:assert/strict";
import { rmSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Assay } from "../../src/sdk/index";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { within } from "../support/waiting";
import { codeOf, scriptOf, writtenBy, type Cell, type Session, type Step } from "./session";
import type { Tally } from "./tally";
import { Truth } from "./truth";
import { World } from "./world";

const { ASSAY_ORACLE_SDK } = process.env;
const sdk: typeof import("../../src/sdk/index") = ASSAY_ORACLE_SDK
  ? await import(pathToFileURL(resolve(ASSAY_ORACLE_SDK)).href)
  : (await import("../support/built")).sdk;

/** A whole second, which can be set again exactly. */
const LONG_AGO = new Date("2024-03-01T12:00:00Z");

export async function judge({ seed, files, steps }: Session, tally: Tally) {
  const world = new World(temporaryFolder(files));
  for (const path of Object.keys(files)) utimesSync(join(world.folder, path), LONG_AGO, LONG_AGO);
  const homeBefore = process.env.ASSAY_HOME;
  const home = (process.env.ASSAY_HOME = temporaryFolder());
  const options = { workspace: world.folder, env: SCIENCE_PYTHON, approval: "auto" } as const;
  const assay = await sdk.Assay.fromConfig(undefined, options);
  const past: Step[] = [];
  const story = () => `Seed ${seed ?? "none"}:\n${scriptOf(past)}`;
  try {
    for (const step of steps) {
      if (step.type !== "check") past.push(step);
      const work =
        step.type === "check"
          ? check(assay, world, past, tally, { story: story(), replays: step === steps.at(-1) })
          : play(assay, world, step);
      await within(work, `a ${step.type}`);
    }
    tally.sessions++;
  } catch (cause) {
    throw new Error(`${String(cause)}\n${story()}`, { cause });
  } finally {
    await assay.close();
    if (homeBefore === undefined) delete process.env.ASSAY_HOME;
    else process.env.ASSAY_HOME = homeBefore;
    for (const folder of [world.folder, home]) rmSync(folder, { recursive: true, force: true });
  }
}

async function play(assay: Assay, world: World, step: Exclude<Step, { type: "check" }>) {
  if (step.type === "change") return world.apply(step);
  if (step.type === "cell") return runCell(assay, world, step);
  const session = { sessionKey: step.session };
  if (step.restore) await assay.kernels.checkpoint(session);
  await assay.kernels.restart(session);
  if (step.restore) await assay.kernels.restore(session);
}

async function runCell(assay: Assay, world: World, cell: Cell) {
  const written = writtenBy(cell);
  for (const path of written) if (!world.originals.has(path)) world.originals.set(path, world.read(path));
  const { status, error } = await assay.execute(codeOf(cell), { sessionKey: cell.session, language: cell.language });
  assert.equal(status, cell.actions.some(({ fails }) => fails) ? "error" : "ok", error?.message);
  for (const path of written) world.addVersion(path, world.read(path));
}

async function check(assay: Assay, world: World, past: Step[], tally: Tally, how: { story: string; replays: boolean }) {
  const results = [...world.versions.keys()];
  const truth = await Truth.of(world, past);
  const opaque = past.some(
    (step) => step.type === "cell" && (step.language === "r" || /subprocess\./.test(codeOf(step))),
  );
  const listed = await assay.provenance.artifacts();
  for (const path of results) {
    const artifact = listed.find((each) => each.path === path);
    // The release of 0.1.0 has only `stale`.
    const state = artifact ? (artifact.state ?? (artifact.stale ? "stale" : "current")) : "unrecorded";
    const report = `${path} is ${state} ${JSON.stringify(artifact?.reasons ?? [])}. ${how.story}`;
    if (!truth.upToDate.includes(path)) tally.count("false current", state === "current", report);
    else if (state === "current" || !(await truth.isDisputable(path))) {
      tally.count("needlessly stale", state !== "current" && state !== "unknown", report);
      tally.count(opaque ? "unknown, with R or a subprocess" : "unknown, in plain Python", state === "unknown", report);
    }
  }
  if (!how.replays) return;

  // A replay costs as much as the session, so only a few results get one. The later ones have the longer history.
  const changed = results.filter((path) => !truth.rebuilt.includes(path)).slice(-2);
  for (const path of [...changed, ...truth.upToDate.slice(-1)]) {
    const { verdict, error, differences } = await assay.provenance.reproduce(path);
    const report = `${path} is ${verdict} ${error ?? JSON.stringify(differences)}. ${how.story}`;
    if (changed.includes(path)) tally.count("false identical", verdict === "identical", report);
    else tally.count("needlessly not identical", verdict !== "identical", report);
  }
}
