// Plays a session on the built SDK.
import assert from "node:assert/strict";
import { rmSync, utimesSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Assay } from "../../src/sdk/index";
import { temporaryFolder } from "../support/folders";
import { cell as fence, ModelServer } from "../support/model-server";
import { withVariables } from "../support/process-variables";
import { NEWEST_PYTHON, OLDEST_PYTHON, SCIENCE_PYTHON } from "../support/toolchain";
import { within } from "../support/waiting";
import { codeOf, scriptOf, writtenBy, type Cell, type Session, type Step } from "./session";
import { World } from "./world";

const { ASSAY_ORACLE_SDK } = process.env;
const sdk: typeof import("../../src/sdk/index") = ASSAY_ORACLE_SDK
  ? await import(pathToFileURL(resolve(ASSAY_ORACLE_SDK)).href)
  : (await import("../support/built")).sdk;

const model = await ModelServer.start();
// The first release refuses any later key.
const { providers, agents } = model.config;

const PYTHONS = { science: SCIENCE_PYTHON, oldest: OLDEST_PYTHON, newest: NEWEST_PYTHON };
const SLOW_IMPORTS = ["import pandas", "import matplotlib.pyplot", "import numpy", "import duckdb"];
const QUICK_IMPORT = "import csv, glob, hashlib, json, multiprocessing.pool, pathlib, shutil, sqlite3, subprocess";
/** A whole second, which can be set again exactly. */
const LONG_AGO = new Date("2024-03-01T12:00:00Z");

/** How things stand at a check. */
export interface Moment {
  assay: Assay;
  world: World;
  past: Step[];
  isLast: boolean;
  /** The session so far, for a person to read. */
  story: string;
}

export async function play({ seed, python = "science", files, steps }: Session, check: (now: Moment) => Promise<void>) {
  const imports = [QUICK_IMPORT, ...SLOW_IMPORTS.filter((line) => scriptOf(steps).includes(line))];
  const world = new World(temporaryFolder(files), { python: PYTHONS[python], imports });
  for (const path of Object.keys(files)) utimesSync(join(world.folder, path), LONG_AGO, LONG_AGO);
  const home = temporaryFolder({ "config.json": JSON.stringify({ providers, agents }) });
  // Users have compiled modules beside their own, and a kernel starts sooner with its own.
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- it is held only to be disposed of
  using _ = withVariables({ ASSAY_HOME: home, PYTHONDONTWRITEBYTECODE: undefined });
  const assay = await sdk.Assay.fromConfig(undefined, {
    workspace: world.folder,
    env: PYTHONS[python],
    approval: "auto",
  });
  model.script(({ text }) => fence(/<cell>([^]*?)<\/cell>/.exec(text)![1]!));
  const past: Step[] = [];
  const story = () => `Seed ${seed ?? "none"}, on the ${python} Python:\n${scriptOf(past)}`;
  try {
    for (const step of steps) {
      if (step.type === "check") await check({ assay, world, past, isLast: step === steps.at(-1), story: story() });
      else {
        past.push(step);
        await within(take(step, assay, world), `a ${step.type}`);
      }
    }
  } catch (cause) {
    throw new Error(`${String(cause)}\n${story()}`, { cause });
  } finally {
    await assay.close();
    for (const folder of [world.folder, home]) rmSync(folder, { recursive: true, force: true });
  }
}

async function take(step: Exclude<Step, { type: "check" }>, assay: Assay, world: World) {
  if (step.type === "change") return world.apply(step);
  if (step.type === "cell") return runCell(step, assay, world);
  const session = { sessionKey: step.session };
  if (step.restore) await assay.kernels.checkpoint(session);
  await assay.kernels.restart(session);
  if (step.restore) await assay.kernels.restore(session);
}

async function runCell(cell: Cell, assay: Assay, world: World) {
  const written = writtenBy(cell);
  for (const path of written) if (!world.originals.has(path)) world.originals.set(path, world.read(path));
  const { cellId, status, error, stdout } = await assay.execute(codeOf(cell), {
    sessionKey: cell.session,
    language: cell.language,
  });
  assert.equal(status, cell.actions.some(({ fails }) => fails) ? "error" : "ok", error?.message);
  world.cells.set(cellId, cell);
  world.draws.set(cell, stdout.match(/(?<=^drew )\d+/gm) ?? []);
  for (const path of written) world.addVersion(path, world.read(path));
}
