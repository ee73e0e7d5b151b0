import { messageOf } from "../../../base/errors";
import { batchesOf, Pace } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import { listed } from "../../../base/text";
import type { ArtifactRef, Cell } from "../../../protocol/cell";
import type { Emit } from "../../../protocol/events";
import type { Execution, HostCall, Kernel } from "../../kernels/kernel";
import type { Answer, Trace } from "../../store/schema/trace";
import type { NewVersion } from "../../store/tables/versions";
import { answerKey, promptKeys, WAITING_METHODS } from "../archive/answers";
import type { Archive } from "../archive/archive";
import { keepOriginals } from "../archive/own-versions";
import type { Contender } from "./attribution";
import { addWrittenCompanions } from "./companion-reads";
import { settle, settleWithStrangers } from "./contention";
import type { EnvironmentTracker } from "./environment";
import { fetchedOutputs } from "./fetching";
import { figuresOf, type Figure } from "./figures";
import { admit, TOO_MANY_FILES, WORKSPACE_MOVED } from "./gaps";
import { CellInputs } from "./inputs";
import { writtenSoFar } from "./kernel-files";
import { describeLosses } from "./losses";
import { copiesLeftBy, isUsers, lastStatesOfDatabases, takeOriginals } from "./originals";
import { localOutputs, type Outputs } from "./outputs";
import { blindReport, parseReport, touchedFiles, type Report } from "./report";
import { statementsOf } from "./statements";
import { addWatched } from "./watched";
import type { Watcher, Window } from "./watcher";

/** More in one transaction would hold up the thread. */
const VERSIONS_PER_COMMIT = 250;

export interface Captured extends Pick<Cell, "artifacts" | "undoable"> {
  /** What is left to write, in the transaction that ends the cell. It spares most cells a commit. */
  save?: () => void;
}

/** What is known of a kernel from one cell to the next. */
export interface KernelState {
  environment: EnvironmentTracker;
  /** Whether the workspace's path still leads to the folder in which the kernel started. */
  isInWorkspace: () => Promise<boolean>;
  /** The values of the workspace's `.env` that it started with. */
  dotenv?: Record<string, string>;
  /** Stores the `context` variable, once a cell has used it. */
  context?: () => Promise<Trace["context"]>;
}

export interface CaptureServices {
  archive: Archive;
  /** Is told the size of the versions that a cell added. */
  budget: { spend(bytes: number): void };
  watcher: Watcher;
  emit: Emit;
  running: Set<Capture>;
}

/** The recording of one cell. */
export class Capture implements Contender {
  readonly rivals = new Set<Contender>();
  readonly foreign = new Set<string>();
  readonly leftToIt = new Map<string, Contender>();
  readonly contested = new Set<string>();
  settled = false;
  /** What the cell registered by hand. */
  readonly registered: ArtifactRef[] = [];
  /** The cell has named a file that changed without the kernel seeing it. */
  wroteUnseen = false;
  ended?: { report: Report; atMs: number };
  readonly #answers: Answer[] = [];
  /** With thousands of files, each step of the recording takes a while. */
  readonly #pace = new Pace();
  /** The last version that was on record when the cell began. */
  readonly #sinceSeq: number;
  /** Asked while the cell runs. It is enough for one that touches no file, which then has nothing to wait for. */
  readonly #beganInWorkspace: Promise<boolean>;

  constructor(
    private readonly services: CaptureServices,
    readonly cell: Cell,
    readonly kernel: Kernel,
    readonly state: KernelState,
    readonly window: Window,
  ) {
    this.#sinceSeq = services.archive.versions.lastSeq();
    this.#beganInWorkspace = state.isInWorkspace();
    for (const other of services.running) {
      // The next cell of a kernel finds this one still here only if it was never finished.
      if (other.kernel === kernel) {
        other.#leave();
      } else {
        other.rivals.add(this);
        this.rivals.add(other);
      }
    }
    services.running.add(this);
  }

  recordHostCall({ method, params, line }: HostCall, outcome: { result: unknown } | { error: string }): void {
    if (this.ended) return;
    const waited = WAITING_METHODS.has(method) && { afterSeq: this.services.archive.traces.lastCellSeq() };
    this.#answers.push({
      method,
      key: answerKey(method, params),
      parts: promptKeys(method, params),
      line,
      ...waited,
      ...outcome,
    });
  }

  /** A fault of capture never rejects: it is logged, and added to the execution's notes. */
  async finish(execution: Execution): Promise<Captured> {
    const { archive } = this.services;
    try {
      await this.#pace.rest();
      const report = parseReport(execution) ?? (await this.#reportOfLostKernel());
      report.native ||= this.wroteUnseen;
      this.ended = { report, atMs: Date.now() };
      this.state.environment.report(report.installed);
      if (report.incomplete) admit(TOO_MANY_FILES, report, execution.notes);
      if (!(await (touchedFiles(report) ? this.state.isInWorkspace() : this.#beganInWorkspace))) {
        admit(WORKSPACE_MOVED, report, execution.notes);
        this.services.watcher.scanInstead("it was renamed, moved or removed");
      }
      return await this.#record(execution, report);
    } catch (error) {
      const note = `The provenance of this cell was not recorded: ${messageOf(error)}`;
      archive.log.warn(note);
      execution.notes.push(note);
      this.#markUnknown();
      return { artifacts: this.registered, undoable: [] };
    } finally {
      this.#leave();
      if (this.ended?.report.native === false) this.#handBack(this.ended.report);
    }
  }

  async claimLate(paths: string[]): Promise<void> {
    const { archive, emit } = this.services;
    const { cellId, sessionKey, agentId } = this.cell;
    const files = new Map(paths.map((path) => [path, "inferred" as const]));
    const [versions, snapshot] = await Promise.all([this.#store(files, []), this.state.environment.snapshot()]);
    const cell = archive.store.write(() => {
      const snapshotId = archive.snapshots.add(snapshot);
      const added = versions.map((version) => archive.versions.add({ ...version, snapshotId }));
      return archive.store.cells.amend(cellId, { artifacts: [...this.cell.artifacts, ...added] });
    });
    if (cell) emit({ type: "entry", sessionKey, agentId, entry: { id: cellId, type: "cell", cell } });
    emit({ type: "artifacts.changed", paths });
  }

  /** This cell ran nothing that could have written a file unseen. */
  #handBack({ writes }: Report): void {
    const unclaimed = [...this.leftToIt].filter(([path]) => !writes.includes(path));
    for (const [owner, entries] of Map.groupBy(unclaimed, ([, owner]) => owner)) {
      void this.services.archive.later(owner.claimLate(entries.map(([path]) => path)));
    }
  }

  async #record(execution: Execution, report: Report): Promise<Captured> {
    const figures = figuresOf(this.cell.repeats ?? this.cell.cellId, execution.displays);
    const trace = await this.#trace(execution, report);
    if (touchedFiles(report) || figures.length > 0) return this.#recordFiles(trace, report, figures, execution);
    const idle = execution.status === "ok" && Object.keys(report.effects).length + this.#answers.length === 0;
    const whole = { ...trace, statements: statementsOf(report, [], [], 0) };
    const save = (): void => this.services.archive.traces.save(this.cell.cellId, whole, [], this.#answers);
    return { artifacts: this.registered, undoable: [], save: idle ? undefined : save };
  }

  async #recordFiles(trace: Trace, report: Report, figures: Figure[], execution: Execution): Promise<Captured> {
    const { notes, displays } = execution;
    const { archive, budget, watcher, emit } = this.services;
    const { cellId } = this.cell;
    addWrittenCompanions(report);
    await this.#pace.rest();
    const [outputs, copies, databases] = await Promise.all([
      this.kernel.sharesFiles
        ? localOutputs(archive, watcher, this, report)
        : fetchedOutputs(archive, this, report, notes),
      takeOriginals(archive, this.kernel, cellId, report),
      lastStatesOfDatabases(archive, report),
    ]);
    if (outputs.truncated) admit(TOO_MANY_FILES, report, notes);
    await addWatched(archive, this, report, outputs);
    const byPath = new Map(
      [...copies, ...databases, ...outputs.displaced].map((original) => [original.path, original]),
    );
    const originals = [...byPath.values()].filter((original) => isUsers(archive, original));
    notes.push(...describeLosses(archive, report, outputs, copies));
    await this.#pace.rest();
    const inputs = new CellInputs(archive, this, report, outputs, copies);
    await this.#pace.rest();
    const statements = statementsOf(report, outputs.files.keys(), figures, displays.length);
    const made = outputs.files.size + figures.length > 0;
    const [versions, snapshot] = made
      ? await Promise.all([this.#store(outputs.files, figures), this.state.environment.snapshot()])
      : [[], null];
    const files = [...outputs.files.keys()];
    const whole = withFiles({ ...trace, statements }, report, outputs);
    await this.#pace.rest();
    await settle(archive, watcher, this, files);

    const after = new Map(versions.map(({ path, sha256 }) => [path, sha256]));
    const undoable = originals.filter(({ path, sha256 }) => after.get(path) !== sha256);
    const [first = [], ...rest] = batchesOf(versions, VERSIONS_PER_COMMIT);
    const add = (batch: typeof versions): ArtifactRef[] => {
      const snapshotId = snapshot && archive.snapshots.add(snapshot);
      return batch.map((version) => {
        const attribution = this.contested.has(version.path) ? "ambiguous" : version.attribution;
        return archive.versions.add({ ...version, attribution, snapshotId });
      });
    };
    const artifacts = archive.store.write(() => {
      settleWithStrangers(archive, this, files, this.#sinceSeq);
      const horizon = archive.versions.lastSeq();
      archive.traces.save(cellId, { ...whole, horizon }, inputs.provisional, this.#answers);
      for (const original of originals) archive.originals.add(cellId, original);
      // The copy of a contested file may be the other cell's work, and not the user's.
      keepOriginals(
        archive,
        undoable.filter(({ path }) => !this.contested.has(path)),
      );
      return add(first);
    });
    for (const batch of rest) {
      await this.#pace.rest();
      artifacts.push(...archive.store.write(() => add(batch)));
    }
    if (this.contested.size > 0) {
      notes.push(
        `Another cell that ran at the same time wrote ${listed([...this.contested])} too, or may have, so the ` +
          "content may not be this cell's. Write to a name that nothing else uses.",
      );
    }
    await inputs.save(made);
    if (made) budget.spend([...versions, ...undoable].reduce((sum, { bytes }) => sum + bytes, 0));
    const paths = [
      ...new Set([...[...artifacts, ...undoable].map(({ path }) => path), ...report.deletes.filter(isInside)]),
    ];
    if (paths.length > 0) emit({ type: "artifacts.changed", paths });
    return {
      artifacts: [...artifacts, ...this.registered.filter(({ path }) => !after.has(path))],
      undoable: undoable.map(({ path }) => path),
    };
  }

  async #trace({ progress }: Execution, { effects, chance, spawned, network }: Report): Promise<Trace> {
    const usesContext = effects.opaque === true || effects.uses?.includes("context") === true;
    const { workspace } = this.services.archive;
    return {
      effects,
      chance,
      workspace: workspace.length > 1 && this.cell.code.includes(workspace) ? workspace : undefined,
      stoppedAt: progress?.line ?? undefined,
      sandboxed: this.kernel.sandboxed || undefined,
      spawned: spawned || undefined,
      network: network || undefined,
      context: usesContext ? await this.state.context?.() : undefined,
    };
  }

  async #store(files: Outputs["files"], figures: Figure[]): Promise<Omit<NewVersion, "snapshotId">[]> {
    const { archive } = this.services;
    const { sessionKey, agentId, cellId, generationId } = this.cell;
    const maker = { sessionKey, agentId, cellId, generationId };
    const kept = await archive.keep([...files.keys()]);
    const written = [...files].flatMap(([path, attribution], index) => {
      const file = kept[index];
      if (!file) return [];
      const { sha256, bytes, content, signature } = file;
      return [{ ...maker, path, kind: "file" as const, attribution, sha256, bytes, content, signature }];
    });
    const shown = figures.map(async ({ path, content, encoding }) => ({
      ...maker,
      ...({ path, kind: "figure", attribution: "observed", content: "stored", signature: null } as const),
      ...(await archive.put(content, encoding)),
    }));
    return [...written, ...(await Promise.all(shown))];
  }

  async #reportOfLostKernel(): Promise<Report> {
    const { archive } = this.services;
    const { cell, kernel } = this;
    const opened = [...(await writtenSoFar(kernel, cell.cellId))];
    const files = await archive.disk.run("stat", { paths: opened.map((path) => `${archive.workspace}/${path}`) });
    const written = opened.filter(
      (path, index) => this.window.paths.has(path) || (files[index]?.changedMs ?? 0) >= this.window.sinceMs,
    );
    return { ...blindReport(written), before: await copiesLeftBy(archive, kernel, cell.cellId).catch(() => ({})) };
  }

  #markUnknown(): void {
    const { archive } = this.services;
    try {
      archive.traces.save(this.cell.cellId, { effects: { opaque: true }, unseen: true }, [], this.#answers);
    } catch (error) {
      archive.log.debug(`The cell could not be marked as unknown either: ${messageOf(error)}`);
    }
  }

  #leave(): void {
    this.settled = true;
    this.services.running.delete(this);
    this.services.watcher.release(this.window);
    this.rivals.clear();
  }
}

function withFiles(trace: Trace, report: Report, outputs: Outputs): Trace {
  const absent = Object.keys(report.before).filter((path) => report.before[path] === "absent" && isInside(path));
  const distinct = (paths: string[]): string[] | undefined => (paths.length > 0 ? [...new Set(paths)] : undefined);
  return {
    ...trace,
    unseen: (trace.statements?.some(({ unseen }) => unseen) ?? (report.native || report.incomplete)) || undefined,
    native: report.native || undefined,
    folders: distinct(report.folders),
    made: distinct([...report.made, ...outputs.newFolders]),
    created: distinct([...absent, ...outputs.newFiles]),
    deleted: distinct(report.deletes.filter(isInside)),
    outside: distinct(
      [...report.writes, ...report.deletes, ...Object.keys(report.before)].filter((path) => !isInside(path)),
    ),
  };
}
