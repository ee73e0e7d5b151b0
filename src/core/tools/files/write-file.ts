import { z } from "zod";
import type { Codec } from "../../../base/codec";
import { AssayError, codeOf } from "../../../base/errors";
import { replaceFile } from "../../../base/files";
import { counted, formatBytes, lineEnding, showName, withLineEnding } from "../../../base/text";
import { Mutex } from "../../../base/waiting";
import { defineTool, type PreparedCall, type Tool } from "../tool";
import { encodingArgument, GIVE_ENCODING, pathArgument } from "./arguments";
import { binaryFormat } from "./binary";
import { Confinement, type FileScope, type ResolvedPath } from "./confinement";
import { renderNotebook } from "./notebook";
import { codecFor, withFile } from "./open-file";
import { withExplainedErrors } from "./system-errors";

const MAX_BYTES = 2_000_000;

/** Agents run side by side: between one's check that a file is unchanged and its write, no other may write. */
const writes = new Mutex();

export function writeFileTool(scope: FileScope): Tool {
  return defineTool({
    name: "write_file",
    description: "Creates a text file, or replaces all of one. Write computed results from a cell instead.",
    effect: "write",
    arguments: {
      path: pathArgument.describe("Relative to the workspace. Missing folders are created."),
      content: z.string().max(MAX_BYTES),
      encoding: encodingArgument,
    },
    prepare: ({ path, content, encoding }) =>
      prepareChange(scope, { path, encoding }, (before) => {
        const ending = lineEnding(before ?? "");
        const after = ending === "\n" ? content : withLineEnding(content, ending);
        return { after, summary: before === null ? "created" : "replaced" };
      }),
  });
}

export function editFileTool(scope: FileScope): Tool {
  return defineTool({
    name: "edit_file",
    description: "Replaces a passage of a text file. The file keeps its encoding and line endings.",
    effect: "write",
    arguments: {
      path: pathArgument.describe("Relative to the workspace."),
      old_text: z.string().min(1).describe("The exact passage, without read_file's line numbers. It must occur once."),
      new_text: z.string().max(MAX_BYTES),
      replace_all: z.boolean().default(false).describe("Replace every occurrence."),
      encoding: encodingArgument,
    },
    prepare: ({ path, old_text, new_text, replace_all, encoding }) =>
      prepareChange(scope, { path, encoding }, (before) => {
        if (before === null) throw refusal(`${path} does not exist.`, "Create it with write_file.");
        const { count, text: rest } = replaceText(before, old_text, "");
        if (count === 0) {
          const how = isNotebook(path) ? "with raw set to true, " : "";
          throw refusal(`old_text is not in ${path}.`, `Read the file again, ${how}and copy the passage exactly.`);
        }
        if (count > 1 && !replace_all) {
          throw refusal(
            `old_text occurs ${count} times in ${path}.`,
            "Include more lines around it, or set replace_all.",
          );
        }
        if (rest.length + count * new_text.length > MAX_BYTES) throw tooLarge(path);
        return { after: replaceText(before, old_text, new_text).text, summary: counted(count, "replacement") };
      }),
  });
}

function prepareChange(
  scope: FileScope,
  { path, encoding }: { path: string; encoding: string | undefined },
  change: (before: string | null) => { after: string; summary: string },
): Promise<PreparedCall> {
  const look = async (): Promise<{ place: ResolvedPath; current: Content | null }> => {
    const place = await (await Confinement.of(scope)).resolve(path, "write");
    return { place, current: await readContent(place, encoding) };
  };
  return withExplainedErrors(path, async () => {
    const { place, current } = await look();
    const before = current?.text ?? null;
    const { after, summary } = change(before);
    if (isNotebook(path) && !renderNotebook(after) && (before === null || renderNotebook(before))) {
      throw refusal(
        `${path} would not be a valid notebook.`,
        "Keep its JSON whole, or write it with nbformat in a cell.",
      );
    }
    const codec = current?.codec ?? (await codecFor(Buffer.alloc(0), encoding));
    const bytes = codec.encode(after.toWellFormed());
    if (!bytes)
      throw refusal(
        `${path} is not UTF-8, and ${codec.name} lacks some of the new characters.`,
        "Convert it in a cell.",
      );
    const write = async (): Promise<void> => {
      const now = await look();
      if (now.place.real !== place.real || (now.current?.text ?? null) !== before) {
        throw refusal(`${path} changed after this call was made, so nothing was written.`, "Read it again first.");
      }
      if (after !== before) await replaceFile(place.real, bytes);
    };
    return {
      change: { path: place.shown, before, after },
      async run(signal) {
        await withExplainedErrors(path, () => writes.run(write, signal));
        const detail = `${showName(place.shown)}: ${after === before ? "unchanged" : summary}, ${formatBytes(bytes.length)}`;
        return { text: detail, detail };
      },
    };
  });
}

interface Content {
  text: string;
  codec: Codec;
}

/** Null when there is no file. Refuses one whose bytes a diff could not show in full. */
async function readContent(place: ResolvedPath, encoding: string | undefined): Promise<Content | null> {
  try {
    return await withFile(place, encoding, async (file) => {
      if (file.size > MAX_BYTES) throw tooLarge(place.shown);
      if (file.headText === null || binaryFormat(file.head) !== undefined) {
        throw refusal(`${place.shown} is not plain text.`, "Change it in a cell, or use another name.");
      }
      const { codec } = file;
      const bytes = await file.bytes();
      const text = codec.decode(bytes);
      if (codec.encode(text)?.equals(bytes)) return { text, codec };
      throw refusal(
        `${place.shown} is not valid ${codec.name}, so writing it back would change other bytes.`,
        GIVE_ENCODING,
      );
    });
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

function isNotebook(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

function tooLarge(path: string): AssayError {
  return refusal(`${path} is, or would be, larger than ${formatBytes(MAX_BYTES)}.`, "Change it in a cell.");
}

function refusal(problem: string, remedy: string): AssayError {
  return new AssayError("tool.file", problem, { remedy });
}

/**
 * Replaces every occurrence of `old`, in which any line ending matches any other. What is not replaced stays as it is,
 * mixed endings included; what is put in gets the file's usual ending.
 */
function replaceText(text: string, old: string, replacement: string): { text: string; count: number } {
  const kept = withLineEnding(text, "\n").split(withLineEnding(old, "\n"));
  const oldLength = withLineEnding(old, "\n").length;
  let position = 0;
  const take = (length: number): string => {
    const start = position;
    for (let taken = 0; taken < length; taken++) position += text.startsWith("\r\n", position) ? 2 : 1;
    return text.slice(start, position);
  };
  const originals = kept.map((piece, index) => {
    if (index > 0) take(oldLength);
    return take(piece.length);
  });
  return { text: originals.join(withLineEnding(replacement, lineEnding(text))), count: kept.length - 1 };
}
