// The record of one artifact, in the form of a project's, so that it can be read in the same ways.
import { stat } from "node:fs/promises";
import type { Archive } from "../provenance/archive/archive";
import { remembered } from "../provenance/graph/nodes";
import type { Recipe, RecipeCell, RecipeGeneration } from "../provenance/recipe/recipe";
import { readRecord } from "../provenance/recipe/record-file";
import { digestOf, runsIn, SCHEMAS, type RecordFiles, type Run } from "./format";

const MS_PER_CELL = 1000;

/** Adds what these files hold and `files` lacks. One that is gone or has been spoiled adds nothing. */
export async function addSingleRecords(archive: Archive, paths: string[], files: RecordFiles): Promise<void> {
  const recipes: Recipe[] = [];
  let writtenMs = Date.now();
  for (const path of paths) {
    const read = await readRecord(archive, path).catch(() => null);
    if (!read) continue;
    const { recipe, contents } = read;
    recipes.push(recipe);
    writtenMs = Math.min(writtenMs, (await stat(path)).mtimeMs);
    const contexts = recipe.cells.flatMap(({ trace }) => trace.context?.sha256 ?? []);
    for (const sha256 of [recipe.target.sha256, ...contexts]) await contents(sha256);
  }
  // Such a record has the order of its cells, and not their times. They ran before it was written.
  const seqs = [...new Set(recipes.flatMap(({ cells }) => cells.map(({ seq }) => seq)))];
  const startOf = (seq: number): number => writtenMs - MS_PER_CELL * (1 + seqs.filter((other) => other > seq).length);
  const known = runsIn(files);
  for (const recipe of recipes) {
    for (const generation of recipe.generations) addKernel(files, recipe, generation, startOf);
    for (const cell of recipe.cells.filter(({ cellId }) => !known.has(cellId))) {
      const language = files.kernel.get(cell.generationId)?.language;
      const runs = [runOf(cell, recipes, startOf)];
      const file = SCHEMAS.cell.safeParse({ language, author: "model", code: cell.code.split("\n"), runs }).data;
      if (file) files.cell.set(cell.cellId, file);
    }
  }
}

type StartOf = (seq: number) => number;

function timeOf(ms: number): string {
  return new Date(ms).toISOString();
}

function addKernel(files: RecordFiles, recipe: Recipe, generation: RecipeGeneration, startOf: StartOf): void {
  const { generationId, agentId, language, origin, seed = null, pins = recipe.environment } = generation;
  if (files.kernel.has(generationId)) return;
  const { environmentName: name, runtime, version, platform, packages, condaPackages } = pins;
  const environment = digestOf(pins);
  remembered(files.environment, environment, () => ({ name, runtime, version, platform, packages, condaPackages }));
  const firstSeq = recipe.cells.find((cell) => cell.generationId === generationId)?.seq ?? 0;
  const asOfSeq = recipe.cells.find(({ cellId }) => cellId === origin?.asOfCellId)?.seq;
  const asOfMs = asOfSeq === undefined ? startOf(firstSeq) - MS_PER_CELL / 2 : startOf(asOfSeq);
  files.kernel.set(generationId, {
    session: digestOf(recipe.target.sessionKey),
    ...(agentId.startsWith("root-") ? { agent: null } : { agent: agentId, parent: null }),
    language,
    role: "foreground",
    environment,
    seed,
    startedAt: timeOf(startOf(firstSeq)),
    origin: origin ? { ...origin, asOf: timeOf(asOfMs) } : undefined,
  });
}

/** Of a file on the way to the result, the record has the hash only where a cell read it, and no size. */
function runOf(cell: RecipeCell, recipes: Recipe[], startOf: StartOf): Omit<Run, "status"> & { status: string } {
  const { cellId, seq, status, durationMs, trace, inputs } = cell;
  const results = recipes.map(({ target }) => target).filter((target) => target.cellId === cellId);
  const reads = recipes.flatMap(({ cells }) => cells.flatMap((other) => other.inputs));
  const passedOn = reads.flatMap(({ path, sha256, madeBy }) =>
    madeBy === cellId && sha256 !== null ? { path, sha256, kind: "file" as const, bytes: 0 } : [],
  );
  const outputs = new Map([...passedOn, ...results].map((output) => [output.path, output]));
  // A replay gives a cell that was stopped the time that it had.
  const tookMs = status === "ok" ? Math.min(durationMs, MS_PER_CELL - 1) : durationMs;
  return {
    id: cellId,
    kernel: cell.generationId,
    status,
    ran: [timeOf(startOf(seq)), timeOf(startOf(seq) + tookMs)],
    needs: [...new Set(inputs.flatMap(({ madeBy }) => madeBy ?? []))],
    trace,
    inputs,
    outputs: [...outputs.values()].map((output) => ({ ...output, attribution: "observed" })),
    answers: cell.answers.map((answer) => ({
      ...answer,
      waitedUntil: answer.afterSeq === undefined ? undefined : timeOf(startOf(answer.afterSeq)),
    })),
    findings: [],
    rows: null,
    numbers: [],
  };
}
