// An artifact's record as one JSON file, from which it can be reproduced without the database that recorded it.
import { createHash } from "node:crypto";
import { open, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { decodeText } from "../../../base/encoding";
import { AssayError, messageOf } from "../../../base/errors";
import { isInside } from "../../../base/paths";
import { isSecretPath } from "../../../base/secret-files";
import { sha256Schema } from "../../store/schema/trace";
import type { Archive } from "../archive/archive";
import { holdingsOf } from "./holdings";
import { archivedContents, recipeSchema, sliceOf, type Contents, type Recipe, type RecipeGeneration } from "./recipe";

const FORMAT = "assay-record";
/** A reader of version 1 would take a listing, or a path that was only looked for, for a file that was read. */
const VERSION = 2;
const MAX_EMBEDDED_BYTES = 200 * 1024 * 1024;

const recordSchema = recipeSchema.extend({
  format: z.literal(FORMAT),
  formatVersion: z.literal([1, VERSION]),
  /** Base64, by hash. */
  contents: z.record(sha256Schema, z.string()),
});

interface RecordOptions {
  /** Adds the data: the input files as they were read, and the `context`. */
  inputs: boolean;
  /** Adds the earlier cells that the slice leaves out. */
  history: boolean;
}

/** It always holds the artifact and its slice. */
export async function writeRecord(
  archive: Archive,
  whole: Recipe,
  { inputs, history }: RecordOptions,
): Promise<string> {
  const recipe = history ? whole : sliceOf(whole);
  const stored = archivedContents(archive);
  const sources = new Map<string, string | null>([[recipe.target.sha256, await stored(recipe.target.sha256)]]);
  for (const cell of inputs ? recipe.cells : []) {
    const { context } = cell.trace;
    if (context) sources.set(context.sha256, await stored(context.sha256));
    for (const { path, kind, sha256, madeBy } of cell.inputs) {
      if (sha256 === null || kind !== undefined || madeBy !== undefined) continue;
      if (!isInside(path) || isSecretPath(path)) continue;
      sources.set(sha256, (await stored(sha256)) ?? join(archive.workspace, path));
    }
  }
  const contents: Record<string, string> = {};
  let room = MAX_EMBEDDED_BYTES;
  for (const [sha256, file] of sources) {
    const size =
      file === null
        ? null
        : await stat(file).then(
            ({ size }) => size,
            () => null,
          );
    if (file === null || size === null || size > room) continue;
    const bytes = await readFile(file);
    if (createHash("sha256").update(bytes).digest("hex") !== sha256) continue;
    contents[sha256] = bytes.toString("base64");
    room -= size;
  }
  // Whoever runs the record chooses whether to use a sandbox, and may have none.
  const cells = recipe.cells.map((cell) => ({
    ...cell,
    trace: { ...cell.trace, sandboxed: undefined },
    inputs: cell.inputs.map((input) => ({ ...input, carried: inputs || undefined })),
  }));
  const holds = holdingsOf(recipe, (sha256) => sha256 in contents);
  return `${JSON.stringify({ format: FORMAT, formatVersion: VERSION, holds, ...recipe, cells, contents }, null, 1)}\n`;
}

export async function readRecord(archive: Archive, file: string): Promise<{ recipe: Recipe; contents: Contents }> {
  let record: z.infer<typeof recordSchema>;
  try {
    record = recordSchema.parse(JSON.parse(decodeText(await readFile(file)) ?? ""));
  } catch (error) {
    const problem =
      error instanceof z.ZodError ? z.prettifyError(error).split("\n").slice(0, 2).join(" ") : messageOf(error);
    throw new AssayError("usage.record", `${file} is not a record that this Assay can read (${problem}).`, {
      remedy:
        "If a later Assay wrote it, update this one. Otherwise export it again with `assay provenance FILE --record`.",
    });
  }
  const { contents: embedded, format, formatVersion, ...recipe } = record;
  const contents: Contents = async (sha256) => {
    const content = embedded[sha256];
    const stored = content === undefined ? null : await archive.put(content, "base64");
    return stored?.sha256 === sha256 ? archive.blobPath(sha256) : null;
  };
  const generations = recipe.generations.map((generation) => asReceived(archive, generation, recipe.environment));
  return { recipe: { ...recipe, generations }, contents };
}

/** A record may describe an environment. It does not choose a program or a launcher. */
function asReceived(
  { store }: Archive,
  generation: RecipeGeneration,
  recorded: Recipe["environment"],
): RecipeGeneration {
  const own = store.generations.get(generation.generationId);
  if (own?.language === generation.language) return { ...generation, requested: own.requested };
  const { language, requested } = generation;
  const { name, version = "" } = requested;
  const other = { ...recorded, runtime: language, version, packages: {} };
  const pins = { ...(recorded.runtime === language ? recorded : other), environmentName: name, environmentRoot: "" };
  return { ...generation, pins, requested: { name, language, interpreter: "", root: "", kind: "system" } };
}

export async function isRecordFile(file: string): Promise<boolean> {
  const handle = await open(file).catch(() => null);
  if (!handle) return false;
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(100), 0, 100, 0);
    return new RegExp(`^\\s*\\{\\s*"format":\\s*"${FORMAT}"`).test(buffer.toString("utf8", 0, bytesRead));
  } catch {
    return false;
  } finally {
    await handle.close();
  }
}
