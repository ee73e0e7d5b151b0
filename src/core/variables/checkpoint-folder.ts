import { createHash, subtle } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { AssayError, codeOf } from "../../base/errors";
import type { CheckpointOwner } from "../store/tables/checkpoints";
import type { StoredPart } from "./manifest";
import type { Part } from "./parts";

/** Each piece is hashed on the thread pool. A file of one piece is hashed at every restore. */
const PIECE_BYTES = 8 * 2 ** 20;

/** The files of one agent's checkpoint for one language, in a subfolder for each generation that wrote some. */
export class CheckpointFolder {
  readonly path: string;

  constructor(dataFolder: string, { sessionKey, agentId, language }: CheckpointOwner) {
    this.path = join(CheckpointFolder.ofSession(dataFolder, sessionKey), `${language}-${fileNameFor(agentId)}`);
  }

  static ofSession(dataFolder: string, sessionKey: string): string {
    return join(dataFolder, "checkpoints", fileNameFor(sessionKey));
  }

  pathOf({ generationId, file }: Pick<StoredPart, "generationId" | "file">): string {
    return join(this.path, generationId, file);
  }

  /** The subfolder that a generation writes to. */
  async prepare(generationId: string): Promise<string> {
    const folder = join(this.path, generationId);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Makes a new file durable, and records what it holds. */
  async commit(generationId: string, part: Part, signal: AbortSignal): Promise<StoredPart> {
    const file = await open(this.pathOf({ generationId, file: part.file }), "r+");
    try {
      const [digest] = await Promise.all([digestOf(file, signal), file.datasync()]);
      return { ...part, generationId, digest, stamp: await stampOf(file) };
    } finally {
      await file.close();
    }
  }

  /** Throws unless the file is as it was committed. A large one is read only if something has touched it since. */
  async verify(part: StoredPart, signal: AbortSignal): Promise<void> {
    const path = this.pathOf(part);
    const file = await open(path, "r").catch((error: unknown) => {
      throw damage(path, codeOf(error) === "ENOENT" ? "is missing" : `cannot be read (${codeOf(error) ?? "unknown"})`);
    });
    try {
      if (part.bytes > PIECE_BYTES && (await stampOf(file)) === part.stamp) return;
      if ((await digestOf(file, signal)) !== part.digest) throw damage(path, "has changed since it was written");
    } finally {
      await file.close();
    }
  }

  /** Removes all other files, but for those of generations that may be writing. What is in use on Windows stays. */
  async keepOnly(parts: StoredPart[], mayBeWriting: (generationId: string) => boolean): Promise<void> {
    const kept = new Set(parts.flatMap((part) => [this.pathOf(part), join(this.path, part.generationId)]));
    for (const generationId of await readdir(this.path).catch(() => [])) {
      if (mayBeWriting(generationId)) continue;
      const folder = join(this.path, generationId);
      const files = (await readdir(folder).catch(() => [])).map((file) => join(folder, file));
      for (const path of [...files, folder].filter((candidate) => !kept.has(candidate))) {
        await rm(path, { recursive: true, force: true }).catch(() => undefined);
      }
    }
  }
}

function fileNameFor(key: string): string {
  return createHash("sha256").update(key).digest("hex").slice(0, 16);
}

async function stampOf(file: FileHandle): Promise<string> {
  const { size, ino, mtimeNs, ctimeNs } = await file.stat({ bigint: true });
  return [size, ino, mtimeNs, ctimeNs].join(":");
}

async function digestOf(file: FileHandle, signal: AbortSignal): Promise<string> {
  const { size } = await file.stat();
  const piece = Buffer.allocUnsafe(Math.min(size, PIECE_BYTES));
  const whole = createHash("sha256");
  for (let position = 0; position < size; position += PIECE_BYTES) {
    signal.throwIfAborted();
    const { bytesRead } = await file.read(piece, 0, piece.length, position);
    whole.update(new Uint8Array(await subtle.digest("SHA-256", piece.subarray(0, bytesRead))));
  }
  return whole.digest("hex");
}

function damage(path: string, what: string): AssayError {
  return new AssayError("checkpoint.damaged", `The checkpoint is damaged: ${path} ${what}.`, {
    remedy: "Nothing was loaded, and the checkpoint was left in place. Run the cells again to rebuild the variables.",
  });
}
