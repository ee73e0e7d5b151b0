import { createHmac, randomBytes } from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AssayError, codeOf } from "../../base/errors";
import { temporaryBeside } from "../../base/files";
import type { Generation } from "../../protocol/generation";
import { fromJson, type Sql } from "../store/sql";
import type { Manifest } from "./manifest";

export type CheckpointOwner = Pick<Generation, "sessionKey" | "agentId" | "language">;

const OWNER = "session_key = ? AND agent_id = ? AND language = ?";

/** Manifests, signed with this installation's key, so that a data folder from elsewhere cannot make a kernel run code. */
export class ManifestTable {
  #key: Buffer | undefined;

  constructor(
    private readonly sql: Sql,
    private readonly home: string,
  ) {}

  has(owner: CheckpointOwner): boolean {
    return this.sql.get(`SELECT 1 FROM checkpoints WHERE ${OWNER}`, ...columns(owner)) !== undefined;
  }

  /** The last checkpoint, then the earlier one. Each is `foreign` if this installation did not write it. */
  async read(owner: CheckpointOwner): Promise<(Manifest | "foreign")[]> {
    const key = await this.#signingKey();
    return this.sql
      .all<{ manifest: string; signature: string }>(
        `SELECT manifest, signature FROM checkpoints WHERE ${OWNER} ORDER BY seq DESC`,
        ...columns(owner),
      )
      .map((row) => (row.signature === sign(key, row.manifest) ? fromJson<Manifest>(row.manifest) : "foreign"));
  }

  /** Puts these in the place of what `read` gave. Does nothing if the session has been deleted meanwhile. */
  async save(owner: CheckpointOwner, last: Manifest, earlier: Manifest | undefined): Promise<void> {
    const key = await this.#signingKey();
    this.sql.write(() => {
      this.sql.run(`DELETE FROM checkpoints WHERE ${OWNER}`, ...columns(owner));
      for (const manifest of earlier ? [earlier, last] : [last]) {
        const text = JSON.stringify(manifest);
        this.sql.run(
          "INSERT INTO checkpoints SELECT NULL, ?, ?, ?, ?, ? FROM sessions WHERE key = ?",
          ...[...columns(owner), text, sign(key, text), owner.sessionKey],
        );
      }
    });
  }

  deleteSession(sessionKey: string): void {
    this.sql.run("DELETE FROM checkpoints WHERE session_key = ?", sessionKey);
  }

  async #signingKey(): Promise<Buffer> {
    const file = join(this.home, "checkpoint.key");
    try {
      return (this.#key ??= await readFile(file).catch(async (error: unknown) => {
        if (codeOf(error) !== "ENOENT") throw error;
        await mkdir(this.home, { recursive: true, mode: 0o700 });
        await createKey(file);
        return readFile(file);
      }));
    } catch (cause) {
      throw new AssayError("checkpoint.key", `${file} could not be read or made (${codeOf(cause) ?? "unknown"}).`, {
        remedy: "Check the folder's permissions and free space.",
        cause,
      });
    }
  }
}

/** The key appears whole, and of two processes that make one, the first wins. */
async function createKey(file: string): Promise<void> {
  const draft = temporaryBeside(file);
  try {
    await writeFile(draft, randomBytes(32), { mode: 0o600, flush: true });
    await link(draft, file).catch(async (error: unknown) => {
      // Some filesystems have no hard links.
      if (codeOf(error) !== "EEXIST") await rename(draft, file);
    });
  } finally {
    await rm(draft, { force: true });
  }
}

function sign(key: Buffer, text: string): string {
  return createHmac("sha256", key).update(text).digest("hex");
}

function columns({ sessionKey, agentId, language }: CheckpointOwner): string[] {
  return [sessionKey, agentId, language];
}
