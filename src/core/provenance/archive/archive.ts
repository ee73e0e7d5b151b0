import { join, resolve } from "node:path";
import { messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { batchesOf } from "../../../base/pacing";
import type { ContentState } from "../../../protocol/artifact";
import type { Store } from "../../store/store";
import type { OriginalTable } from "../../store/tables/originals";
import type { SnapshotTable } from "../../store/tables/snapshots";
import type { TraceTable } from "../../store/tables/traces";
import type { VersionTable } from "../../store/tables/versions";
import { Disk, type Fingerprint } from "./disk";
import { MAX_HASHED_INPUT_BYTES, MAX_STORED_BYTES } from "./limits";

/** A longer reply from the disk's thread would hold up this one while it is read. */
const FILES_PER_BATCH = 2000;
/** A smaller file is hashed again about as fast as its hash is looked up. */
const MIN_REMEMBERED_BYTES = 256 * 1024;

export type KeptFile = Fingerprint & { sha256: string; content: ContentState };

/** All that is kept about one workspace's artifacts: rows in its database, and contents by their hash. */
export class Archive {
  readonly disk = new Disk();
  readonly versions: VersionTable;
  readonly traces: TraceTable;
  readonly originals: OriginalTable;
  readonly snapshots: SnapshotTable;
  readonly blobs: string;
  /** Takes up what has come from elsewhere, before anything is looked up. */
  catchUp = (): Promise<void> => Promise.resolve();
  readonly #pending = new Set<Promise<void>>();
  #recalled: Promise<null> | undefined;

  constructor(
    readonly workspace: string,
    readonly store: Store,
    readonly log: Log,
  ) {
    if (store.folder === null) throw new Error("Provenance needs a store on disk.");
    this.blobs = join(store.folder, "blobs");
    ({ versions: this.versions, traces: this.traces, originals: this.originals, snapshots: this.snapshots } = store);
  }

  blobPath(sha256: string): string {
    return join(this.blobs, sha256.slice(0, 2), sha256);
  }

  /** The files at these labels, as they are now. */
  hash(labels: string[]): Promise<(Fingerprint | null)[]> {
    return this.#inBatches(labels, async (paths) => {
      await (this.#recalled ??= this.disk.run("recall", { hashes: this.store.hashes.all() }));
      const files = await this.disk.run("fingerprint", { paths, follow: true, maxHashedBytes: MAX_HASHED_INPUT_BYTES });
      this.#remember(paths, files);
      return files;
    });
  }

  /** Hashes files whatever their size, and copies those within the limit. A link is not a file. */
  async keep(labels: string[]): Promise<(KeptFile | null)[]> {
    const keep = { blobs: this.blobs, maxBytes: MAX_STORED_BYTES };
    const files = await this.#inBatches(labels, (paths) =>
      this.disk.run("fingerprint", { paths, follow: false, keep }),
    );
    const problem = files.find((file) => file?.problem)?.problem;
    if (problem) this.log.warn(`The content of an artifact was not stored: ${problem}`);
    return files.map((file) => {
      if (!file?.sha256) return null;
      return {
        ...file,
        sha256: file.sha256,
        content: file.stored ? "stored" : file.problem ? "not-stored" : "too-large",
      };
    });
  }

  put(content: string, encoding: "utf8" | "base64"): Promise<{ sha256: string; bytes: number }> {
    return this.disk.run("put", { blobs: this.blobs, content, encoding });
  }

  /** Work that goes on after its cell has ended. The promise that is returned never rejects. */
  later(work: Promise<unknown>): Promise<void> {
    const done = work.then(
      () => undefined,
      (error: unknown) => this.log.warn(`Part of a cell's provenance was not recorded: ${messageOf(error)}`),
    );
    this.#pending.add(done);
    return done.finally(() => this.#pending.delete(done));
  }

  /** Resolves when the record of every cell that has ended is complete. */
  async settled(): Promise<void> {
    await Promise.all(this.#pending);
    await this.catchUp();
  }

  async #inBatches<Answer>(labels: string[], ask: (paths: string[]) => Promise<Answer[]>): Promise<Answer[]> {
    const answers: Answer[] = [];
    for (const batch of batchesOf(labels, FILES_PER_BATCH)) {
      answers.push(...(await ask(batch.map((label) => resolve(this.workspace, label)))));
    }
    return answers;
  }

  /** Spares the next process the reading of large files that have not changed. */
  #remember(paths: string[], files: (Fingerprint | null)[]): void {
    const hashes = paths.flatMap((path, index) => {
      const { bytes = 0, stamp, sha256 } = files[index] ?? {};
      return stamp && sha256 && bytes >= MIN_REMEMBERED_BYTES ? [{ path, stamp, sha256 }] : [];
    });
    try {
      if (hashes.length > 0) this.store.hashes.save(hashes);
    } catch (error) {
      this.log.debug(`Hashes were not stored, and will be worked out again: ${messageOf(error)}`);
    }
  }
}
