import { constants, type FileHandle, open } from "node:fs/promises";
import { decode, decoderFor, detectFormat, type TextFormat } from "../../../base/encoding";
import { AssayError } from "../../../base/errors";
import { holdsPrivateKey } from "../../../base/secret-files";
import { secretError, type Place } from "./confinement";

const CHUNK_BYTES = 256 * 1024;

export interface OpenFile {
  size: number;
  head: Buffer;
  /** Judged from `head`. Null for a binary file. */
  format: TextFormat | null;
  /** The first `size` bytes. Check `size` first. */
  bytes(): Promise<Buffer>;
  text(format: TextFormat, signal: AbortSignal): AsyncGenerator<string>;
}

export interface Line {
  /** Without its ending, and perhaps cut. */
  text: string;
  length: number;
}

/** Lends a regular file that is not a private key. */
export async function withFile<T>(place: Place, use: (file: OpenFile) => T | Promise<T>): Promise<T> {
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
    const format = detectFormat(head, size > head.length);
    if (format && holdsPrivateKey(decode(head.subarray(0, 8192), format))) throw secretError(place.shown);
    return await use({
      size,
      head,
      format,
      bytes: () => readAt(handle, 0, size),
      async *text(format, signal) {
        const decodeChunk = decoderFor(format);
        for (let position = 0; position < size; position += CHUNK_BYTES) {
          signal.throwIfAborted();
          const chunk = position === 0 ? head : await readAt(handle, position, CHUNK_BYTES);
          yield decodeChunk(chunk, position + CHUNK_BYTES >= size);
        }
      },
    });
  } finally {
    await handle.close();
  }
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
