// Files carried over the connection, a piece at a time, so that neither side holds one whole.
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { z } from "zod";
import { writeAtomically } from "../../../base/files";
import { abortable } from "../../../base/waiting";
import type { Connection } from "./connection";

const PIECE_BYTES = 1024 * 1024;

/** The file appears under its name only when it is whole. */
export async function download(
  connection: Connection,
  there: string,
  here: string,
  signal?: AbortSignal,
): Promise<void> {
  async function* pieces(): AsyncIterable<Buffer> {
    for (let offset = 0; ;) {
      const { result } = connection.call("file.read", { path: there, offset, length: PIECE_BYTES });
      const piece = Buffer.from(z.string().parse(await abortable(result, signal)), "base64");
      yield piece;
      if (piece.length < PIECE_BYTES) return;
      offset += piece.length;
    }
  }
  await writeAtomically(here, (temporary) => writeFile(temporary, pieces(), { flag: "wx" }));
}

export async function upload(
  connection: Connection,
  pieces: AsyncIterable<Buffer> | Iterable<Buffer>,
  there: string,
  signal?: AbortSignal,
): Promise<void> {
  let offset = 0;
  const send = async (piece: Buffer, last: boolean): Promise<void> => {
    signal?.throwIfAborted();
    const { result } = connection.call("file.write", { path: there, offset, data: piece.toString("base64"), last });
    await abortable(result, signal);
    offset += piece.length;
  };
  for await (const piece of pieces) await send(piece, false);
  await send(Buffer.alloc(0), true);
}

export function piecesOfFile(path: string): AsyncIterable<Buffer> {
  return createReadStream(path, { highWaterMark: PIECE_BYTES });
}

export function* piecesOfText(text: string): Iterable<Buffer> {
  for (let start = 0; start < text.length;) {
    const end = start + PIECE_BYTES + Number((text.codePointAt(start + PIECE_BYTES - 1) ?? 0) > 0xffff);
    yield Buffer.from(text.slice(start, end));
    start = end;
  }
}
