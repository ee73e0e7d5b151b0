import { rm } from "node:fs/promises";
import { AssayError, codeOf, messageOf } from "../../base/errors";
import { assayHome } from "../../base/home";
import type { Log } from "../../base/log";
import { Mutex } from "../../base/waiting";
import type { Language } from "../../protocol/environment";
import type { Generation } from "../../protocol/generation";
import type { CheckpointResult, RestoreResult } from "../../protocol/variables";
import type { Kernel } from "../kernels/kernel";
import type { Store } from "../store/store";
import type { CheckpointOwner } from "../store/tables/checkpoints";
import { CheckpointFolder } from "./checkpoint-folder";
import { writeCheckpoint } from "./checkpoint-writing";
import { checkReader, descendsFrom, type Manifest } from "./manifest";
import { loadParts } from "./parts";
import { cellsAfter, rebuildingCells, type VariableHistory } from "./rebuilding";
import { SignedManifests } from "./signed-manifests";

const IDLE_DELAY_MS = 500;
const WRITE_TIMEOUT_MS = 120_000;
const DEFAULT_LIMIT_BYTES = 2 * 2 ** 30;

/** A kernel that did not come from the last checkpoint does not overwrite it: that one becomes the earlier one. */
export type CheckpointChoice = "last" | "earlier";

export interface CheckpointOptions {
  store: Store;
  log: Log;
  provenance?: VariableHistory;
  /** For all variables of one kernel together. */
  limitBytes?: () => number;
}

/** Keeps the variables of each root agent's kernels on disk, and brings them back. */
export class Checkpoints {
  readonly #manifests: SignedManifests;
  readonly #timers = new Map<Kernel, NodeJS.Timeout>();
  /** By session, so that nothing removes a file while another task needs it. */
  readonly #mutexes = new Map<string, Mutex>();
  readonly #idleWrites = new Map<Kernel, AbortController>();
  #closed = false;

  constructor(private readonly options: CheckpointOptions) {
    this.#manifests = new SignedManifests(options.store.checkpoints, assayHome());
  }

  /** Writes once the kernel has been idle for a moment. */
  afterCell(kernel: Kernel): void {
    if (this.#closed || !kernel.alive) return;
    const timer = this.#timers.get(kernel)?.refresh();
    if (!timer) this.#timers.set(kernel, setTimeout(() => void this.#writeWhileIdle(kernel), IDLE_DELAY_MS).unref());
  }

  /** Writes now, or after the running cell. Only what may have changed is written. */
  async write(kernel: Kernel, signal?: AbortSignal): Promise<CheckpointResult> {
    const until = signal ?? AbortSignal.timeout(WRITE_TIMEOUT_MS);
    const { generationId, sessionKey } = kernel.generation;
    const manifest = await this.#exclusively(sessionKey, () => this.#write(kernel, false, until), until).catch(
      (cause: unknown) => {
        signal?.throwIfAborted();
        throw new AssayError("checkpoint.write", `The variables could not be saved: ${messageOf(cause)}`, {
          remedy: "The previous checkpoint stands. Check the disk's free space, and save again.",
          cause,
        });
      },
    );
    const parts = manifest?.parts ?? [];
    return {
      generationId,
      asOfCellId: manifest?.asOfCellId ?? null,
      saved: parts.flatMap((part) => part.names).sort(),
      skipped: manifest?.skipped ?? [],
      bytes: parts.reduce((sum, part) => sum + part.bytes, 0),
    };
  }

  has(sessionKey: string, agentId: string, language: Language): boolean {
    return this.options.store.checkpoints.has({ sessionKey, agentId, language });
  }

  /** The one to go back to from what `live` holds, or from the last one if no kernel runs. */
  async earlier(owner: CheckpointOwner, live: Generation | undefined): Promise<CheckpointChoice | null> {
    const [last, earlier] = await this.#manifests.read(owner);
    if (last && live && (last === "foreign" || !descendsFrom(live, last))) return "last";
    return earlier ? "earlier" : null;
  }

  /** Loads a checkpoint into a fresh kernel, and records that as the generation's origin. It is the last one then. */
  async restore(kernel: Kernel, choice: CheckpointChoice, signal: AbortSignal): Promise<RestoreResult> {
    const { store, provenance } = this.options;
    const { generation } = kernel;
    this.#endIdleWrites(generation.sessionKey);
    const { manifest, loaded } = await this.#exclusively(
      generation.sessionKey,
      async () => {
        const stored = await this.#manifests.read(generation);
        const manifest = loadable(stored[choice === "last" ? 0 : 1], kernel);
        const folder = this.#folder(generation);
        for (const part of manifest.parts) await folder.verify(part, signal);
        const parts = manifest.parts.map((part) => ({ ...part, path: folder.pathOf(part) }));
        const loaded = await loadParts(kernel, "checkpoints.load", parts, signal);
        if (choice === "earlier") await this.#manifests.save(generation, manifest, own(stored)[0]);
        return { manifest, loaded };
      },
      signal,
    );

    const { generationId, asOfCellId } = manifest;
    const restored = loaded.restored.sort();
    generation.origin = { kind: "checkpoint", generationId, asOfCellId, names: restored };
    store.generations.setOrigin(generation.generationId, generation.origin);
    const missing = [];
    for (const { name, reason } of [...manifest.skipped, ...loaded.missing]) {
      missing.push({
        name,
        reason,
        cellIds: await rebuildingCells(store, provenance, { generationId, asOfCellId, name }),
      });
    }
    const laterCellIds = cellsAfter(store, generationId, asOfCellId);
    return { generationId: generation.generationId, asOfCellId, restored, missing, laterCellIds };
  }

  /** Close the session's kernels first, or they will write again. */
  async deleteSession(sessionKey: string): Promise<void> {
    this.#endIdleWrites(sessionKey);
    await this.#exclusively(sessionKey, async () => {
      this.options.store.checkpoints.deleteSession(sessionKey);
      const folder = CheckpointFolder.ofSession(this.#dataFolder(), sessionKey);
      await rm(folder, { recursive: true, force: true, maxRetries: 3 });
    });
  }

  /** Ends idle writes and waits for the others. */
  async close(): Promise<void> {
    this.#closed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    for (const write of this.#idleWrites.values()) write.abort();
    await Promise.all([...this.#mutexes.values()].map((mutex) => mutex.drained()));
  }

  async #writeWhileIdle(kernel: Kernel): Promise<void> {
    this.#timers.delete(kernel);
    if (kernel.busy || this.#idleWrites.has(kernel)) return this.afterCell(kernel);
    const stop = new AbortController();
    try {
      const work = this.#exclusively(
        kernel.generation.sessionKey,
        () => this.#write(kernel, true, stop.signal),
        stop.signal,
      );
      this.#idleWrites.set(kernel, stop);
      await work;
    } catch (error) {
      if (stop.signal.aborted || codeOf(error) === "kernel.preempted") this.afterCell(kernel);
      else if (kernel.alive) this.options.log.warn(`The variables could not be saved: ${messageOf(error)}`);
    } finally {
      this.#idleWrites.delete(kernel);
    }
  }

  /** A dead kernel's write has left the kernel already, and is its last: that one is finished. */
  #endIdleWrites(sessionKey: string): void {
    for (const [kernel, write] of this.#idleWrites) {
      if (kernel.alive && kernel.generation.sessionKey === sessionKey) write.abort();
    }
  }

  async #write(kernel: Kernel, idle: boolean, signal: AbortSignal): Promise<Manifest | null> {
    const { generation } = kernel;
    const folder = this.#folder(generation);
    const stored = own(await this.#manifests.read(generation));
    const limitBytes = this.options.limitBytes?.() ?? DEFAULT_LIMIT_BYTES;
    try {
      const manifest = await writeCheckpoint(kernel, { folder, previous: stored[0], limitBytes, idle, signal });
      const earlier = stored.find((other) => !descendsFrom(generation, other));
      if (manifest) await this.#manifests.save(generation, manifest, earlier);
      return manifest;
    } finally {
      const current = await this.#manifests.read(generation);
      const parts = own(current).flatMap((manifest) => manifest.parts);
      const mayBeWriting = (id: string): boolean =>
        id !== generation.generationId && this.options.store.generations.get(id)?.endedAt === null;
      if (!current.includes("foreign")) await folder.keepOnly(parts, mayBeWriting);
    }
  }

  async #exclusively<T>(sessionKey: string, task: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const mutex = this.#mutexes.get(sessionKey) ?? new Mutex();
    this.#mutexes.set(sessionKey, mutex);
    try {
      return await mutex.run(task, signal);
    } finally {
      if (!mutex.busy) this.#mutexes.delete(sessionKey);
    }
  }

  #folder(owner: CheckpointOwner): CheckpointFolder {
    return new CheckpointFolder(this.#dataFolder(), owner);
  }

  #dataFolder(): string {
    const { folder } = this.options.store;
    if (folder === null)
      throw new AssayError("checkpoint.none", "An ephemeral run keeps no checkpoints.", {
        remedy: "Run it without `ephemeral` to keep its variables.",
      });
    return folder;
  }
}

function own(stored: (Manifest | "foreign")[]): Manifest[] {
  return stored.filter((manifest) => manifest !== "foreign");
}

function loadable(manifest: Manifest | "foreign" | undefined, kernel: Kernel): Manifest {
  if (!manifest)
    throw new AssayError("checkpoint.none", "This session has no checkpoint.", {
      remedy: "Run the cells again to rebuild the variables.",
    });
  if (manifest === "foreign") {
    throw new AssayError("checkpoint.foreign", "The checkpoint was not written by this installation of Assay.", {
      remedy: "Loading it could run code, so it was left in place. Run the cells again to rebuild the variables.",
    });
  }
  checkReader(manifest.writer, kernel);
  return manifest;
}
