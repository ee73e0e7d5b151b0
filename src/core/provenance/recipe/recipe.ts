import { z } from "zod";
import { AssayError } from "../../../base/errors";
import { inSlices, mapInSlices, mapPausing, type Pausable } from "../../../base/pacing";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Generation } from "../../../protocol/generation";
import { answerSchema, inputSchema, insideLabel, sha256Schema, traceSchema } from "../../store/schema/trace";
import { statementAt } from "../../store/tables/indexing";
import type { Step } from "../../store/tables/traces";
import type { VersionRow } from "../../store/tables/versions";
import type { Archive } from "../archive/archive";
import { Graph } from "../graph/graph";
import { cellsNeededBy, producerOf } from "../slice";
import { sideWorkOf } from "./side-work";

const language = z.enum(["python", "r"]);
const versions = z.record(z.string(), z.string());

const recipeInputSchema = inputSchema.extend({
  /** The cell that wrote what was read. */
  madeBy: z.string().optional(),
  /** A cell has since replaced or deleted it. */
  superseded: z.boolean().optional(),
  /** A record brings it along, for a workspace that lacks it. */
  carried: z.boolean().optional(),
});

const cellSchema = z.object({
  seq: z.number(),
  cellId: z.string().regex(/^[\w-]+$/),
  generationId: z.string(),
  code: z.string(),
  status: z.string(),
  durationMs: z.number(),
  /** Whether the artifact's slice has it, and not only its history. */
  needed: z.boolean(),
  /** Where those of its statements begin whose failure does the artifact no harm. */
  mayFail: z.array(z.int()).optional(),
  trace: traceSchema,
  inputs: z.array(recipeInputSchema),
  outputs: z.array(insideLabel),
  answers: z.array(answerSchema),
});

const generationSchema = z.object({
  generationId: z.string(),
  agentId: z.string(),
  language,
  requested: z.object({
    name: z.string(),
    language,
    interpreter: z.string(),
    root: z.string(),
    kind: z.enum(["venv", "uv", "conda", "pixi", "poetry", "pyenv", "system", "launcher"]),
    version: z.string().optional(),
    launcher: z.string().optional(),
  }),
  origin: z
    .object({
      kind: z.enum(["checkpoint", "share"]),
      generationId: z.string(),
      asOfCellId: z.string(),
      names: z.array(z.string()),
    })
    .nullable(),
  /** Absent from a record from before seeds. */
  seed: z.int().nonnegative().optional(),
});

const environmentSchema = z.object({
  interpreter: z.string(),
  environmentName: z.string(),
  environmentRoot: z.string(),
  runtime: z.string(),
  version: z.string(),
  packages: versions,
  condaPackages: versions,
  platform: z.string().nullable(),
  gitCommit: z.string().nullable(),
  gitDirty: z.boolean().optional(),
});

/** All that a replay or an export needs, apart from the contents of files. */
export const recipeSchema = z.object({
  /** Where the cells ran, for the absolute paths in their code. */
  workspace: z.string().min(2),
  target: z.object({
    path: insideLabel,
    version: z.number(),
    kind: z.enum(["file", "figure"]),
    sha256: sha256Schema,
    bytes: z.number(),
    cellId: z.string(),
    sessionKey: z.string(),
  }),
  environment: environmentSchema,
  generations: z.array(generationSchema),
  /** The whole history, in the order in which the cells began. */
  cells: z.array(cellSchema),
});

export type Recipe = z.infer<typeof recipeSchema>;
export type RecipeCell = Recipe["cells"][number];
/** `pins` stands in for the store, which has no snapshot of a generation in a record file. */
export type RecipeGeneration = Recipe["generations"][number] & { pins?: EnvironmentSnapshot };
export type Cells = Pick<Recipe, "workspace" | "generations" | "cells">;

/** The file that holds the bytes with this hash, if they were kept. */
export type Contents = (sha256: string) => Promise<string | null>;

export async function recipeOf(archive: Archive, row: VersionRow): Promise<Recipe> {
  const { path, version, kind, sha256, bytes, cellId, sessionKey } = row;
  const graph = new Graph(archive.store);
  const writers = graph.skippedWrites.cellsDeciding(row);
  const history = await inSlices(cellsNeededBy(graph, writers, "history"));
  if (cellId === null || sessionKey === null || history.length === 0) {
    throw new AssayError(
      "provenance.no-cell",
      `No cell is known to have written ${path}, so there is nothing to replay.`,
      {
        remedy: "Have a cell write it.",
      },
    );
  }
  const slice = await inSlices(cellsNeededBy(graph, writers, "slice"));
  const needed = new Set(slice.map((cell) => cell.cellId));
  // A figure is known by its position among those of its cell.
  const results = kind === "figure" ? archive.versions.ofCell(cellId).filter((other) => other.kind === kind) : [row];
  const sideWork = await inSlices(
    sideWorkOf(
      graph,
      results.map((result) => graph.version(result)),
      slice,
    ),
  );
  const steps = (await mapInSlices(history, (cell) => archive.traces.step(cell.cellId) ?? [])).flat();
  const { cells, ...rest } = await cellsOf(archive, steps, (id) => needed.has(id));
  return {
    target: { path, version, kind, sha256, bytes, cellId, sessionKey },
    environment: archive.snapshots.get(row.snapshotId),
    ...rest,
    cells: cells.map((cell) => withSideWork(cell, sideWork.get(cell.cellId))),
  };
}

export async function cellsOf(archive: Archive, steps: Step[], needed: (cellId: string) => boolean): Promise<Cells> {
  const generations = [...new Set(steps.map(({ generationId }) => generationId))].flatMap(
    (id) => archive.store.generations.get(id) ?? [],
  );
  const deleted = new Set(steps.flatMap(({ trace }) => trace.deleted ?? []));
  const cells = await inSlices(
    (function* () {
      const made: RecipeCell[] = [];
      for (const step of steps)
        made.push({ ...(yield* toRecipeCell(archive, step, deleted)), needed: needed(step.cellId) });
      return made;
    })(),
  );
  return { workspace: archive.workspace, generations: generations.map(toRecipeGeneration), cells };
}

/** Without the rest of the history, and without the generations that only the rest needs. */
export function sliceOf(recipe: Recipe): Recipe {
  const cells = recipe.cells.filter(({ needed }) => needed);
  const origins = new Map(recipe.generations.map(({ generationId, origin }) => [generationId, origin]));
  const kept = new Set(cells.map(({ generationId }) => generationId));
  // A Set's iterator also visits what is added while it runs.
  for (const id of kept) kept.add(origins.get(id)?.generationId ?? id);
  return { ...recipe, cells, generations: recipe.generations.filter(({ generationId }) => kept.has(generationId)) };
}

export function archivedContents(archive: Archive): Contents {
  return async (sha256) => {
    const path = archive.blobPath(sha256);
    return (await archive.disk.run("stat", { paths: [path] }))[0] ? path : null;
  };
}

function* toRecipeCell(archive: Archive, step: Step, deleted: Set<string>): Pausable<Omit<RecipeCell, "needed">> {
  const { code = "", startedAt = "", endedAt = null } = archive.store.cells.get(step.cellId) ?? {};
  yield;
  const inputs = yield* mapPausing(archive.traces.inputs(step.cellId), (input) => {
    const latest = archive.versions.latest(input.path);
    const overwritten = Boolean(latest?.cellId) && (latest?.seq ?? 0) > (step.trace.horizon ?? 0);
    const superseded = input.replaced === true || overwritten || deleted.has(input.path);
    return {
      ...input,
      madeBy: producerOf(archive, step, input)?.cellId ?? undefined,
      superseded: superseded || undefined,
    };
  });
  return {
    ...step,
    code,
    durationMs: endedAt === null ? 0 : Date.parse(endedAt) - Date.parse(startedAt),
    inputs,
    outputs: archive.versions.filesOf(step.cellId),
    answers: archive.traces.answers(step.cellId),
  };
}

/** Some answers go by their order, which a statement that failed before its call would upset. */
function withSideWork(cell: RecipeCell, lines: number[] | undefined): RecipeCell {
  const isOrdered = cell.answers.some(({ key }) => key === "");
  const callers = new Set(
    isOrdered ? cell.answers.map(({ line }) => statementAt(cell.trace.statements ?? [], line)?.line) : [],
  );
  return lines ? { ...cell, mayFail: lines.filter((line) => !callers.has(line)) } : cell;
}

function toRecipeGeneration({
  generationId,
  agentId,
  language,
  requested,
  origin,
  seed,
}: Generation): RecipeGeneration {
  const { name, interpreter, root, kind, version, launcher } = requested;
  return {
    generationId,
    agentId,
    language,
    origin,
    seed: seed ?? undefined,
    requested: { name, language, interpreter, root, kind, version, launcher },
  };
}
