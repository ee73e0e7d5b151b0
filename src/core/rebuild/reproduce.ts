import { AssayError, codeOf, messageOf } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import type { Difference, ReproduceOptions, Reproduction } from "../../protocol/reproduction";
import type { EnvironmentCatalog } from "../environments/catalog";
import { compareContents } from "../provenance/differences/contents";
import { compareEnvironments } from "../provenance/differences/environments";
import type { Contents, Recipe, RecipeCell, RecipeGeneration } from "../provenance/recipe/recipe";
import { Replay, type Outcome, type ReplayOptions } from "./replay";
import type { RebuildServices } from "./replay-kernel";
import { Stage } from "./stage";

interface Attempt {
  scope: Reproduction["scope"];
  cells: RecipeCell[];
  /** Whether the scratch folder starts as a copy of the workspace, and not with the known inputs only. */
  wholeWorkspace: boolean;
}

/** Rebuilds an artifact in fresh kernels and compares. Rejects only when it is cancelled. */
export async function reproduce(
  services: RebuildServices,
  recipe: Recipe,
  contents: Contents,
  options: ReproduceOptions,
): Promise<Reproduction> {
  const { provenance } = services;
  const signal = AbortSignal.any([provenance.closing, ...(options.signal ? [options.signal] : [])]);
  const environmentFor: ReplayOptions["environmentFor"] = (generation) =>
    environmentsOf(services.environments, generation, options.env, signal);
  let best: Reproduction | undefined;
  for (const attempt of attemptsAt(recipe)) {
    const stage = await Stage.create(provenance.archive, contents, attempt.cells, services.sandboxed());
    const warnings = new Set<string>();
    try {
      if (attempt.wholeWorkspace) await stage.copyWorkspace(signal);
      const { scope, cells } = attempt;
      const onCell = (cellId: string, done: number): void =>
        options.onProgress?.({ scope, cellId, done, total: cells.length });
      const setting = { services, recipe, contents, stage, warnings };
      const outcome = await new Replay(setting, { cells, environmentFor, onCell, signal }).run();
      const result = await judge(recipe, contents, outcome, [...stage.changedInputs.values()]);
      result.warnings.unshift(...warnings, ...stage.warnings.values());
      // A comparison tells more than a failure of the cells that the slice left out.
      if (result.verdict !== "failed" || best?.verdict !== "different") best = { ...result, scope };
      // No other cell can give a file its old timestamp, or start a kernel that did not start.
      const onlyTime = result.differences.some(({ kind }) => kind === "timestamp");
      if (result.verdict === "identical" || onlyTime || outcome.cells.length === 0) break;
    } finally {
      await stage.remove();
    }
  }
  return best as Reproduction;
}

export function failed(error: unknown): Reproduction {
  const nothing = { cells: [], differences: [], warnings: [], recordedFile: null, replayedFile: null };
  return { verdict: "failed", error: messageOf(error), scope: "slice", ...nothing };
}

function attemptsAt({ cells }: Recipe): Attempt[] {
  const slice = cells.filter(({ needed }) => needed);
  const unsure = slice.length < cells.length && slice.some(({ trace }) => trace.unseen ?? trace.folders);
  return [
    { scope: "slice", cells: slice, wholeWorkspace: false },
    ...(unsure ? [{ scope: "slice", cells: slice, wholeWorkspace: true } as const] : []),
    { scope: "history", cells, wholeWorkspace: true },
  ];
}

async function environmentsOf(
  catalog: EnvironmentCatalog,
  { requested, language }: RecipeGeneration,
  override: string | undefined,
  signal: AbortSignal,
): Promise<{ environment: Environment; python: Environment | null }> {
  const chosen = override === undefined ? requested : await catalog.resolve(override, signal);
  if (language === "python")
    return {
      environment: await usable(catalog, chosen.language === "python" ? chosen : requested, signal),
      python: null,
    };
  const r = chosen.language === "r" ? chosen : await catalog.rFor({ python: chosen, r: null }, signal);
  const environment = await usable(catalog, r ?? requested, signal);
  // Any Python can supervise R: it runs none of the cell's code.
  const beside = await catalog.resolve(environment.launcher ?? environment.root, signal).catch(() => null);
  return { environment, python: beside?.language === "python" ? beside : await catalog.default(signal) };
}

async function usable(
  catalog: EnvironmentCatalog,
  environment: Environment,
  signal: AbortSignal,
): Promise<Environment> {
  try {
    await catalog.activate(environment, { signal });
    return environment;
  } catch (error) {
    if (codeOf(error) !== "environment.missing") throw error;
    const { name, interpreter } = environment;
    throw new AssayError(
      "environment.missing",
      `The recorded environment ${name} (${interpreter}) is missing or broken.`,
      {
        remedy:
          "Recreate it from the pinned packages that Export Notebook writes, or select another environment for the replay with --env.",
        cause: error,
      },
    );
  }
}

async function judge(
  recipe: Recipe,
  contents: Contents,
  outcome: Outcome,
  inputs: Difference[],
): Promise<Omit<Reproduction, "scope">> {
  const { path, sha256 } = recipe.target;
  const { cells, product, failure, environment } = outcome;
  const causes = [...inputs, ...(environment ? compareEnvironments(recipe.environment, environment) : [])];
  const base = { cells, error: null, warnings: [], recordedFile: null, replayedFile: null };
  if (product?.sha256 === sha256) {
    const warnings = [...causes.map(({ detail }) => detail), ...(failure === null ? [] : [failure])];
    return { ...base, verdict: "identical", differences: [], warnings };
  }
  const files = { recordedFile: await contents(sha256), replayedFile: product?.file ?? null };
  if (failure !== null) return { ...base, ...files, verdict: "failed", differences: causes, error: failure };
  if (!product) {
    const detail = `The replay ran without an error, and did not ${recipe.target.kind === "file" ? "write" : "show"} ${path}.`;
    return {
      ...base,
      ...files,
      verdict: "failed",
      differences: [...causes, { kind: "missing", path, detail }],
      error: detail,
    };
  }
  const result = await compareContents(path, { sha256, file: files.recordedFile }, product);
  return { ...base, ...files, verdict: "different", differences: [...causes, result] };
}
