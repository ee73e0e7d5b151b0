import { constants, type FileHandle, open } from "node:fs/promises";
import type { Codec } from "../../../base/codec";
import { looksBinary, UNDECODED } from "../../../base/encoding";
import { AssayError } from "../../../base/errors";
import { holdsPrivateKey } from "../../../base/secret-files";
import { withLineEnding } from "../../../base/text";
import { secretError, type ResolvedPath } from "./confinement";

const CHUNK_BYTES = 256 * 1024;

export interface OpenFile {
  size: number;
  head: Buffer;
  codec: Codec;
  /** What `head` says. Null for a binary file. */
  headText: string | null;
  /** Whether `head` has bytes that are not valid in the encoding. */
  isMisread: boolean;
  /** By default all of them: check `size` first. */
  bytes(start?: number, end?: number): Promise<Buffer>;
  text(signal: AbortSignal): AsyncGenerator<string>;
}

export interface Line {
  /** Without its ending, and perhaps cut. */
  text: string;
  length: number;
}

/** Lends a regular file that is not a private key. */
export async function withFile<T>(
  place: ResolvedPath,
  encoding: string | undefined,
  use: (file: OpenFile) => T | Promise<T>,
): Promise<T> {
  // Opening a named pipe would otherwise wait for a writer. On Windows, both flags are undefined and count as 0.
  const handle = await open(place.real, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) {
      throw new AssayError(
        "tool.file",
        `${place.shown} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`,
        {
          remedy: "Use list_dir to find a file.",
        },
      );
    }
    const { size } = stats;
    const head = await readAt(handle, 0, Math.min(size, CHUNK_BYTES));
    const codec = await codecFor(head, encoding);
    const text = size > head.length ? codec.decoder().write(head) : codec.decode(head);
    // As ASCII or UTF-16, whatever was asked for: a wrong encoding would garble a key, and not hide it.
    if (holdsPrivateKey(head.toString("latin1", 0, 8192).replaceAll("\0", ""))) throw secretError(place.shown);
    return await use({
      size,
      head,
      codec,
      headText: looksBinary(text) ? null : text,
      isMisread: text.includes(UNDECODED) && !startsWith(head, codec.encode(text)),
      bytes: (start = 0, end = size) => readAt(handle, start, end - start),
      async *text(signal) {
        const decoder = codec.decoder();
        for (let position = 0; position < size; position += CHUNK_BYTES) {
          signal.throwIfAborted();
          const chunk = position === 0 ? head : await readAt(handle, position, CHUNK_BYTES);
          yield decoder.write(chunk);
        }
        yield decoder.end() ?? "";
      },
    });
  } finally {
    await handle.close();
  }
}

/** A text that a user wrote for the model, trimmed and with plain line feeds. A cut is marked. */
export function readDocument(place: ResolvedPath, maxChars: number): Promise<string> {
  return withFile(place, undefined, ({ head, size, headText, isMisread }) => {
    const { shown } = place;
    if (headText === null) throw new AssayError("tool.file", `${shown} is not text.`, { remedy: "Save it as UTF-8." });
    const text = withLineEnding(headText, "\n").trim();
    const parts = [text.slice(0, maxChars).toWellFormed()];
    if (text.length > maxChars || size > head.length) parts.push(`[${shown} goes on. Only its start was read.]`);
    if (isMisread)
      parts.push(
        `[${shown} is not UTF-8, so ${UNDECODED} stands for some of its characters. Ask the user to save it as UTF-8.]`,
      );
    return parts.join("\n");
  });
}

export async function codecFor(head: Buffer, encoding: string | undefined): Promise<Codec> {
  return new (await import("../../../base/codec")).Codec(head, encoding);
}

/** The lines that each chunk completes. Memory stays bounded however long a line is. */
export async function* splitLines(
  chunks: AsyncIterable<string> | Iterable<string>,
  maxChars: number,
): AsyncGenerator<Line[]> {
  let open: Line = { text: "", length: 0 };
  let afterReturn = false;
  for await (const chunk of chunks) {
    if (chunk === "") continue;
    const pieces = (afterReturn && chunk.startsWith("\n") ? chunk.slice(1) : chunk).split(/\r\n?|\n/);
    afterReturn = chunk.endsWith("\r");
    const lines = pieces.map((piece, index) => {
      const start = index === 0 ? open : { text: "", length: 0 };
      return { text: start.text + piece.slice(0, maxChars - start.text.length), length: start.length + piece.length };
    });
    open = lines.pop() ?? open;
    yield lines;
  }
  if (open.length > 0) yield [open];
}

async function readAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const buffer = Buffer.allocUnsafe(length);
  let filled = 0;
  while (filled < length) {
    const { bytesRead } = await handle.read(buffer, filled, length - filled, position + filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return buffer.subarray(0, filled);
}

function startsWith(bytes: Buffer, start: Buffer | null): boolean {
  return start?.equals(bytes.subarray(0, start.length)) ?? false;
}
