// Reads and writes the folder that holds a project's record.
import { lstat, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { decodeText } from "../../base/encoding";
import { messageOf } from "../../base/errors";
import { writeAtomically } from "../../base/files";
import { RECORD_FOLDER } from "../../protocol/project-record";
import { namesIn } from "../environments/disk";
import { writablePath } from "../provenance/archive/paths";
import { FORMAT_VERSION, noFiles, SCHEMAS, textOf, type Kind, type RecordFiles } from "./format";

const FILE_NAME = /^(cell|kernel|environment)-([\w-]+)\.json$/;

export interface ReadFolder {
  files: RecordFiles;
  /** For each file that cannot be read: a sentence, and what to do. */
  damage: string[];
}

export async function readFolder(workspace: string): Promise<ReadFolder> {
  const read: ReadFolder = { files: noFiles(), damage: [] };
  for (const name of (await namesIn(join(workspace, RECORD_FOLDER))).sort()) {
    const [, kind, id] = (FILE_NAME.exec(name) ?? []) as [string?, Kind?, string?];
    if (!kind || !id) continue;
    const label = `${RECORD_FOLDER}/${name}`;
    try {
      if (!(await lstat(join(workspace, label))).isFile()) throw new Error("is not a plain file. Delete it.");
      const content = parse(await readFile(join(workspace, label)), SCHEMAS[kind]);
      (read.files[kind] as Map<string, unknown>).set(id, content);
    } catch (error) {
      read.damage.push(`${label} ${messageOf(error)}`);
    }
  }
  return read;
}

/** The message of what it throws follows the file's name. */
function parse(bytes: Buffer, schema: z.ZodType): unknown {
  const text = decodeText(bytes) ?? "";
  if (/^<{7} /m.test(text))
    throw new Error("has the markers of a merge conflict. Take either side, as with `git checkout --ours`.");
  const damaged = (problem: string): Error => new Error(`is damaged (${problem}). Get it back from git, or delete it.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw damaged("it is not valid JSON");
  }
  const { formatVersion } = z.object({ formatVersion: z.int() }).safeParse(value).data ?? {};
  if (formatVersion === undefined) throw damaged("it has no formatVersion");
  if (formatVersion > FORMAT_VERSION)
    throw new Error(`was written by a later Assay, in format ${formatVersion}. Update this one.`);
  const { data, error } = schema.safeParse(value);
  if (error) throw damaged(`${error.issues[0]?.path.join(".")}: ${error.issues[0]?.message}`);
  return data;
}

/** Touches only the files that differ, and removes those that the record no longer has. */
export async function writeFolder(
  workspace: string,
  files: RecordFiles,
): Promise<{ written: string[]; removed: string[] }> {
  const wanted = new Set<string>();
  const written: string[] = [];
  // What others name comes first, so that a save which is cut short leaves nothing dangling.
  for (const kind of ["environment", "kernel", "cell"] as const) {
    for (const [id, content] of files[kind]) {
      const label = `${RECORD_FOLDER}/${kind}-${id}.json`;
      wanted.add(label);
      const [path, text] = [await writablePath(workspace, label), textOf(kind, content)];
      const old = await readFile(path, "utf8").catch(() => "");
      // Git may have checked it out with CRLF.
      if (old.replaceAll("\r\n", "\n") === text) continue;
      await writeAtomically(path, (temporary) => writeFile(temporary, text, { flag: "wx" }));
      written.push(label);
    }
  }
  const names = (await namesIn(join(workspace, RECORD_FOLDER))).filter((name) => FILE_NAME.test(name));
  const removed = names.map((name) => `${RECORD_FOLDER}/${name}`).filter((label) => !wanted.has(label));
  for (const label of removed) await rm(await writablePath(workspace, label));
  return { written: written.sort(), removed: removed.sort() };
}
