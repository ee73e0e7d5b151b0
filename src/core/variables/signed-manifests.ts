import { createHmac, randomBytes } from "node:crypto";
import { link, mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AssayError, codeOf } from "../../base/errors";
import { temporaryBeside } from "../../base/files";
import type { CheckpointOwner, CheckpointTable } from "../store/tables/checkpoints";
import type { Manifest } from "./manifest";

/** Manifests, signed with this installation's key, so that a data folder from elsewhere cannot make a kernel run code. */
export class SignedManifests {
  #key: Buffer | undefined;

  constructor(
    private readonly table: CheckpointTable,
    private readonly home: string,
  ) {}

  /** The last checkpoint, then the earlier one. Each is `foreign` if this installation did not write it. */
  async read(owner: CheckpointOwner): Promise<(Manifest | "foreign")[]> {
    const key = await this.#signingKey();
    return this.table
      .of(owner)
      .map((row) => (row.signature === sign(key, row.manifest) ? (JSON.parse(row.manifest) as Manifest) : "foreign"));
  }

  /** Puts these in the place of what `read` gave. */
  async save(owner: CheckpointOwner, last: Manifest, earlier: Manifest | undefined): Promise<void> {
    const key = await this.#signingKey();
    const texts = (earlier ? [earlier, last] : [last]).map((manifest) => JSON.stringify(manifest));
    this.table.replace(
      owner,
      texts.map((manifest) => ({ manifest, signature: sign(key, manifest) })),
    );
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
