import { AssayError } from "../../base/errors";
import type { Log } from "../../base/log";
import { inSlices } from "../../base/pacing";
import { isInside } from "../../base/paths";
import { isSecretPath } from "../../base/secret-files";
import { Mutex } from "../../base/waiting";
import type { AgentKey } from "../../protocol/agent";
import { toRef, type Target, type Undone } from "../../protocol/artifact";
import type { ArtifactRef, Cell } from "../../protocol/cell";
import type { Emit } from "../../protocol/events";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { Kernel } from "../kernels/kernel";
import { filesystemOf } from "../store/location/filesystem";
import type { Store } from "../store/store";
import type { VersionRow } from "../store/tables/versions";
import { Archive } from "./archive/archive";
import { labelOf } from "./archive/paths";
import { Budget } from "./budget";
import { Capture, type KernelState } from "./capture/capture";
import { EnvironmentTracker } from "./capture/environment";
import { followFolder } from "./capture/gaps";
import { register } from "./capture/registration";
import { OBSERVER } from "./capture/report";
import { Watcher } from "./capture/watcher";
import { recordEdit } from "./file-edits";
import { Graph } from "./graph/graph";
import { finishPlacing, refreshToUndo, undoRefresh } from "./placing";
import { restoreVersion, undoCell } from "./restoring";
import { forgetSession } from "./retention";
import { cellsThatBuild } from "./slice";

export type { Capture };

export interface ProvenanceOptions {
  workspace: string;
  /** For a scratch folder: the archive of the workspace whose place it takes. */
  standsFor?: Archive;
  store: Store;
  emit: Emit;
  log: Log;
  /** For the contents of versions. */
  budgetBytes: () => number;
}

/** Records what the cells of one workspace read and write. */
export class Provenance {
  readonly observers = [OBSERVER];
  readonly archive: Archive;
  readonly budget: Budget;
  /** One at a time: a second would build the same files again. */
  readonly refreshes = new Mutex();
  readonly #watcher: Watcher;
  readonly #running = new Set<Capture>();
  readonly #kernels = new WeakMap<Kernel, KernelState>();
  readonly #replays = new Set<Promise<unknown>>();
  readonly #edits = new Mutex();
  readonly #closing = new AbortController();

  constructor(readonly options: ProvenanceOptions) {
    this.archive = new Archive(options.workspace, options.store, options.log);
    this.#watcher = new Watcher(options.workspace, this.archive.disk, options.log);
    const busySinceMs = (): number => Math.min(...[...this.#running].map(({ window }) => window.sinceMs));
    this.budget = new Budget(this.archive, options.budgetBytes, busySinceMs);
  }

  /** Aborts when Assay closes. */
  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** Called for each new kernel, with the catalog that its environment came from. */
  adopt(kernel: Kernel, environments: EnvironmentCatalog, dotenv?: Record<string, string>): void {
    // Git runs programs that the repository names, and a confined cell could have named one.
    const asksGit = !kernel.sandboxed && kernel.generation.requested.launcher === undefined;
    const environment = new EnvironmentTracker(
      this.options.standsFor ?? this.archive,
      environments,
      kernel.generation,
      asksGit,
    );
    this.#kernels.set(kernel, { environment, dotenv, isInWorkspace: followFolder(this.options.workspace) });
    this.#watcher.start();
    if (kernel.generation.requested.launcher === undefined || !kernel.sharesFiles) return;
    const check = filesystemOf(this.options.workspace).then(({ network }) => {
      if (network) this.#watcher.scanInstead("it is on a network file system, and kernels run on other machines");
    });
    void this.archive.later(check);
  }

  /** The kernel's `context` variable from now on. It is stored only if a cell uses it. */
  noteContext(kernel: Kernel, context: { text: string; json: boolean } | null): void {
    let stored: ReturnType<Archive["put"]> | undefined;
    this.#stateOf(kernel).context = async () => {
      if (!context) return undefined;
      stored ??= this.archive.put(context.text, "utf8");
      return { sha256: (await stored).sha256, json: context.json };
    };
  }

  /** The cell is stored already, with its generation. */
  async begin(cell: Cell, kernel: Kernel): Promise<Capture> {
    const window = await this.#watcher.open();
    const { archive, budget } = this;
    const services = { archive, budget, watcher: this.#watcher, emit: this.options.emit, running: this.#running };
    return new Capture(services, cell, kernel, this.#stateOf(kernel), window);
  }

  /** The user or Assay wrote this file, so no running cell did. */
  noteOutsideWrite(absolutePath: string): void {
    const path = labelOf(this.options.workspace, absolutePath);
    for (const capture of this.#running) capture.foreign.add(path);
  }

  /** Runs work in which Assay itself writes these files. */
  async writing<T>(paths: string[], work: () => Promise<T>): Promise<T> {
    for (const path of paths) this.noteOutsideWrite(path);
    try {
      return await work();
    } finally {
      // A cell may have begun meanwhile.
      for (const path of paths) this.noteOutsideWrite(path);
      if (paths.length > 0) this.options.emit({ type: "artifacts.changed", paths });
    }
  }

  /** Runs an edit by a file tool, and makes versions of the file before and after it. */
  recordEdit<Result>(absolutePath: string, author: AgentKey, edit: () => Promise<Result>): Promise<Result> {
    const path = labelOf(this.options.workspace, absolutePath);
    if (!isInside(path) || isSecretPath(path)) return edit();
    // One at a time, so that each version has the bytes of its own author.
    return this.#edits.run(() => this.writing([path], () => recordEdit(this.archive, path, author, edit)));
  }

  /** The last version of each file and figure that a session or one of its agents made, oldest first. */
  artifactsOf({ sessionKey, agentId }: { sessionKey: string; agentId?: string }): ArtifactRef[] {
    const versions = this.archive.versions.ofSession(sessionKey, agentId);
    return [...new Map(versions.map((version) => [version.path, toRef(version)])).values()];
  }

  async saveArtifact(path: string, cell: Cell): Promise<ArtifactRef> {
    const capture = [...this.#running].find((running) => running.cell.cellId === cell.cellId);
    if (!capture)
      throw new AssayError("provenance.cell-ended", `The cell ended before ${path} was registered.`, {
        remedy: "Call host.save_artifact from the cell itself, not from a thread that outlives it.",
      });
    const ref = await register(this.archive, this.#watcher, capture, path);
    this.options.emit({ type: "artifacts.changed", paths: [ref.path] });
    return ref;
  }

  /** The cells that would rebuild a variable as it was after a cell, in order. */
  async cellsThatBuild({ asOfCellId, name }: { asOfCellId: string; name: string }): Promise<string[]> {
    await this.archive.settled();
    const cells = await inSlices(cellsThatBuild(new Graph(this.options.store), asOfCellId, name));
    return cells.map(({ cellId }) => cellId);
  }

  /** Brings back the user's files that a cell overwrote or deleted. */
  async undo(cellId: string): Promise<Undone> {
    const undone = await this.writing(this.options.store.cells.get(cellId)?.undoable ?? [], () =>
      undoCell(this.archive, cellId),
    );
    const cell = this.options.store.cells.get(cellId);
    if (cell && undone.paths.length > 0) {
      const { sessionKey, agentId } = cell;
      this.options.emit({ type: "entry", sessionKey, agentId, entry: { id: cellId, type: "cell", cell } });
    }
    return undone;
  }

  /** Brings back the files that a refresh replaced: that one, or else the latest. */
  async undoRefresh(refreshId?: string): Promise<Undone> {
    await this.archive.settled();
    const row = refreshToUndo(this.archive, refreshId);
    const paths = row.moves.map(({ path }) => path);
    return this.writing(paths, () => undoRefresh(this.archive, row));
  }

  /** Call once dead processes have been forgotten. */
  finishRefreshes(): void {
    for (const row of this.options.store.refreshes.abandoned())
      void this.archive.later(finishPlacing(this.archive, row));
  }

  restore(version: VersionRow): Promise<Target | null> {
    return this.writing([version.path], () => restoreVersion(this.archive, version));
  }

  async deleteSession(sessionKey: string): Promise<void> {
    await this.archive.settled();
    await forgetSession(this.archive, sessionKey);
    this.options.emit({ type: "artifacts.changed", paths: [] });
  }

  /** `close` waits for this replay, which `closing` cancels. */
  trackReplay<T>(replay: Promise<T>): Promise<T> {
    this.#replays.add(replay);
    return replay.finally(() => this.#replays.delete(replay));
  }

  /** Call before the store closes. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#watcher.close();
    await Promise.allSettled(this.#replays);
    await this.archive.settled();
    await this.archive.disk.close();
  }

  #stateOf(kernel: Kernel): KernelState {
    const state = this.#kernels.get(kernel);
    if (!state) throw new Error("A kernel was used before provenance had adopted it.");
    return state;
  }
}
