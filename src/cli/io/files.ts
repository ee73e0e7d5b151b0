import { writeFile } from "node:fs/promises";
import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { addAbortSignal } from "node:stream";
import { declaredEncoding, decodeText } from "../../base/encoding";
import { AssayError, messageOf } from "../../base/errors";
import { stopping } from "./exit";
import { log } from "./terminal";

const MAX_BYTES = 256 * 2 ** 20;

/** The text of a file that the user named. `-` is standard input. */
export async function readInput(path: string): Promise<string> {
  const bytes = await readBytes(path);
  const text = decodeText(bytes);
  if (text === null) throw badInput(path, "is not text", "Put it in the workspace, and name it in the prompt.");
  if (declaredEncoding(bytes) !== undefined || isUtf8(bytes)) return text;
  // Scripts rely on this for what Excel saves.
  log.warn(`${nameOf(path)} is not UTF-8, and is read as Windows-1252.`);
  const { Codec } = await import("../../base/codec");
  return new Codec(bytes, "windows-1252").decode(bytes);
}

export function parseJson(text: string, path: string, reviver?: Parameters<typeof JSON.parse>[1]): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch (error) {
    throw badInput(path, `is not valid JSON (${messageOf(error)})`, "Correct it there.");
  }
}

export function badInput(path: string, problem: string, remedy: string): AssayError {
  return new AssayError("usage.input", `${nameOf(path)} ${problem}.`, { remedy });
}

async function readBytes(path: string): Promise<Buffer> {
  const source = path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 2 ** 20 });
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of addAbortSignal(stopping, source) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > MAX_BYTES) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw badInput(path, `cannot be read (${messageOf(error)})`, "Check the path.");
  }
  if (size > MAX_BYTES) throw badInput(path, `is larger than ${MAX_BYTES / 2 ** 20} MB`, "Split it.");
  return Buffer.concat(chunks);
}

function nameOf(path: string): string {
  return path === "-" ? "Standard input" : path;
}

export async function writeOutputFile(file: string, text: string): Promise<void> {
  await writeFile(file, text).catch((error: unknown) => {
    throw new AssayError("cli.export", `${file} could not be written (${messageOf(error)}).`, {
      remedy: "Check its folder.",
    });
  });
}
