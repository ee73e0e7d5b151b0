import { createHash } from "node:crypto";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { abortable } from "../../base/waiting";
import type { Environment } from "../../protocol/environment";
import { capturePixi, captureScripts, type Captured } from "./capture";
import { changesBetween, changesSchema, isStorable, SHELL_VARIABLES, type Changes } from "./changes";
import { pathsIn, stampOf, textOf } from "./disk";
import type { Confine } from "./environment";
import type { Machine, Variables } from "./machine";
import { findPixi, pixiProjectOf } from "./pixi";
import type { ProgramOptions } from "./program";

export interface Cache {
  get(key: string): unknown;
  set(key: string, value: unknown): void;
}

interface Outcome {
  changes: Changes;
  failures: string[];
}

export interface ScriptRequest {
  environment: Environment;
  machine: Machine;
  workspace: string;
  /** The user's variables, without and with the workspace's `.env`. */
  inherited: Variables;
  outside: Variables;
  /** With the prefix entered: what the scripts start from. */
  entered: Variables;
  confine?: Confine;
  signal?: AbortSignal;
}

/** What has to run to activate a prefix, and the files that decide its result. */
interface Plan {
  files: string[];
  places: string[];
  warnings: string[];
  capture: ((options: ProgramOptions) => Promise<Captured>) | null;
}

const storedSchema = z.object({ key: z.string(), changes: changesSchema });
/** A script that reads another file depends on something that no key covers. */
const READS_ANOTHER_FILE = /(^|[;&|]|\bthen|\bdo)[ \t]*(source|\.|@?call)[ \t]+\S|\$\((cat |<)/im;

/** Runs a conda or pixi prefix's activation once, and remembers the difference that it made. */
export class ActivationScripts {
  readonly #cache: Cache;
  readonly #known = new Map<string, { key: string; outcome: Promise<Outcome>; signal: AbortSignal | undefined }>();
  #invalidated: { except: Set<string> } | null = null;

  constructor(cache: Cache) {
    this.#cache = cache;
  }

  /** Makes every prefix's scripts run again at its next activation. */
  forget(): void {
    this.#known.clear();
    this.#invalidated = { except: new Set() };
  }

  async outcome(request: ScriptRequest): Promise<Outcome> {
    const plan = await planFor(request.environment, request.machine);
    if (!plan.capture) return { changes: {}, failures: plan.warnings };
    const text = (await Promise.all(plan.files.map(textOf))).join("\0");
    const key = await keyOf(request, plan, text);
    // A cell may have written what ran inside the sandbox, so its result is kept apart and never stored.
    const slot = `${request.confine ? "confined" : "activation"}:${request.environment.root}`;
    for (;;) {
      let known = this.#known.get(slot);
      if (known?.key !== key) {
        known = {
          key,
          outcome:
            this.#fromCache(slot, key) ?? this.#run(request, plan.capture, { slot, key, text, places: plan.places }),
          signal: request.signal,
        };
        this.#known.set(slot, known);
      }
      try {
        const { changes, failures } = await abortable(known.outcome, request.signal);
        if (failures.length > 0) this.#known.delete(slot);
        return { changes, failures: [...plan.warnings, ...failures] };
      } catch (error) {
        const stoppedByItsStarter = known.signal?.aborted === true;
        if ((stoppedByItsStarter || !request.signal?.aborted) && this.#known.get(slot) === known)
          this.#known.delete(slot);
        if (request.signal?.aborted || !stoppedByItsStarter) throw error;
      }
    }
  }

  #fromCache(slot: string, key: string): Promise<Outcome> | undefined {
    if (this.#invalidated && !this.#invalidated.except.has(slot)) return undefined;
    const stored = storedSchema.safeParse(this.#cache.get(slot)).data;
    return stored?.key === key ? Promise.resolve({ changes: stored.changes, failures: [] }) : undefined;
  }

  async #run(
    request: ScriptRequest,
    capture: NonNullable<Plan["capture"]>,
    entry: { slot: string; key: string; text: string; places: string[] },
  ): Promise<Outcome> {
    const { workspace, inherited, outside, entered, confine, signal } = request;
    // Under a sandbox the difference travels as arguments, which other users can read: `.env` stays out of it.
    const own = Object.fromEntries(Object.entries(entered).filter(([name, value]) => outside[name] !== value));
    const start = confine ? { inherited, variables: own, confine } : { inherited: entered };
    const { before, after, failures } = await capture({ ...start, cwd: workspace, signal });
    const changes = changesBetween(before, after);
    if (!confine) {
      const storable =
        failures.length === 0 && !READS_ANOTHER_FILE.test(entry.text) && isStorable(changes, outside, entry.places);
      this.#cache.set(entry.slot, storable ? { key: entry.key, changes } : null);
      this.#invalidated?.except.add(entry.slot);
    }
    return { changes, failures };
  }
}

async function planFor({ root, kind }: Environment, machine: Machine): Promise<Plan> {
  const suffix = machine.platform === "win32" ? ".bat" : ".sh";
  const scripts = (await pathsIn(join(root, "etc", "conda", "activate.d"))).filter((path) => path.endsWith(suffix));
  const conda: Plan = {
    files: scripts,
    places: [root],
    warnings: [],
    capture: scripts.length > 0 ? (options) => captureScripts(scripts, machine, options) : null,
  };
  const project = kind === "pixi" ? await pixiProjectOf(root) : null;
  if (!project) return conda;

  const manifest = (await textOf(project.manifest)) ?? "";
  const pixi = await findPixi(machine);
  if (!pixi) {
    const missed = `pixi is not on PATH, so the activation settings in ${project.manifest} were not applied.`;
    return { ...conda, warnings: /\bactivation\b/.test(manifest) ? [missed] : [] };
  }
  const named = [...manifest.matchAll(/["']([^"'\n]+\.(?:sh|bash|bat|ps1))["']/g)].map(([, path = ""]) =>
    resolve(dirname(project.manifest), path),
  );
  return {
    files: [project.manifest, ...named, ...scripts],
    places: [root, project.manifest, pixi],
    warnings: [],
    capture: (options) => capturePixi(pixi, project, machine, options),
  };
}

/** Covers the scripts, the installed packages and each variable that a script names. `PATH` is only ever added to. */
async function keyOf({ environment, entered }: ScriptRequest, plan: Plan, text: string): Promise<string> {
  const words = new Set(text.toUpperCase().match(/\w+/g));
  const named = Object.entries(entered).filter(
    ([name]) => words.has(name.toUpperCase()) && name !== "PATH" && !SHELL_VARIABLES.has(name),
  );
  const packages = await stampOf(join(environment.root, "conda-meta"));
  return createHash("sha256")
    .update(JSON.stringify([plan.files, plan.places, text, packages, named.sort()]))
    .digest("hex");
}
