import { resolve } from "node:path";
import { AssayError } from "../base/errors";
import { inSlices } from "../base/pacing";
import { refreshWorkspace, type RefreshServices } from "../core/agent/refreshing";
import type { Manuscripts } from "../core/numbers/documents/manuscripts";
import type { Archive } from "../core/provenance/archive/archive";
import { compareEnvironments } from "../core/provenance/differences/environments";
import { Graph } from "../core/provenance/graph/graph";
import { lineageOf } from "../core/provenance/lineage";
import type { Provenance } from "../core/provenance/provenance";
import { planOf } from "../core/provenance/recipe/plan";
import { archivedContents, recipeOf } from "../core/provenance/recipe/recipe";
import {
  dependentsOf,
  environmentOf,
  findVersion,
  listArtifacts,
  recordOf,
  statusesOf,
} from "../core/provenance/records";
import { planUndo, storedContent } from "../core/provenance/restoring";
import { freeVersions, planFree } from "../core/provenance/retention";
import { rowsOf } from "../core/provenance/tables/rows";
import type { Subject } from "../core/rebuild/subject";
import type { Store } from "../core/store/store";
import { toVersion, type VersionRow } from "../core/store/tables/versions";
import type {
  ArtifactFilter,
  ArtifactSummary,
  ArtifactVersion,
  FreeOptions,
  FreePlan,
  FreeResult,
  ProvenanceRecord,
  Target,
  Undone,
  UndoPlan,
  VersionAddress,
  VersionChoice,
} from "../protocol/artifact";
import type { Cell } from "../protocol/cell";
import type { Exported, ExportFormat } from "../protocol/export";
import type { Generation } from "../protocol/generation";
import type { Lineage } from "../protocol/lineage";
import type { SavedRecord, SaveOptions, Verification, VerifyOptions } from "../protocol/project-record";
import type { Refresh, RefreshOptions } from "../protocol/refresh";
import type { DocumentNumber } from "../protocol/number";
import type { Difference, ReplayPlan, ReproduceOptions, Reproduction } from "../protocol/reproduction";
import type { RowStep } from "../protocol/row-step";

/** `assay.provenance`. A path is relative to the workspace, or absolute. */
export class ProvenanceApi {
  readonly #services: RefreshServices;
  readonly #provenance: Provenance;
  readonly #archive: Archive;
  readonly #store: Store;

  /** @internal */
  constructor(services: RefreshServices) {
    const { provenance, store } = (this.#services = services);
    this.#provenance = provenance;
    this.#archive = provenance.archive;
    this.#store = store;
  }

  /** Oldest first. */
  generations({ sessionKey }: { sessionKey?: string | undefined } = {}): Generation[] {
    return this.#store.generations.list({ sessionKey });
  }

  /** Each file and figure, in the order of their paths: the version that the file is, else the last one. */
  artifacts(filter: ArtifactFilter = {}): Promise<ArtifactSummary[]> {
    return listArtifacts(this.#archive, filter);
  }

  /** Null when the path is not an artifact. */
  async of(path: string, { version }: VersionChoice = {}): Promise<ProvenanceRecord | null> {
    const row = await this.#find({ path, version });
    return row ? recordOf(this.#archive, row) : null;
  }

  /** @internal Like `of`, with only what a badge needs. */
  async status(path: string): Promise<ArtifactSummary | null> {
    return (await this.statuses([path]))[0] ?? null;
  }

  /** @internal Many at once, which share the work. */
  statuses(paths: string[]): Promise<(ArtifactSummary | null)[]> {
    return statusesOf(this.#archive, paths);
  }

  /** The artifacts that were made from any file, at any distance. Each comes after those that it was made from. */
  dependents(path: string): Promise<ArtifactSummary[]> {
    return dependentsOf(this.#archive, path);
  }

  /** Newest first. `before` is a version's number. */
  async versions(path: string, page: { before?: number; limit?: number } = {}): Promise<ArtifactVersion[]> {
    const row = await findVersion(this.#archive, path);
    return row ? this.#archive.versions.ofPath(row.path, page).map(toVersion) : [];
  }

  /** @internal */
  cell(cellId: string): Cell | null {
    return this.#store.cells.get(cellId) ?? null;
  }

  async lineage(path: string, { version }: VersionChoice = {}): Promise<Lineage> {
    return lineageOf(this.#archive, await this.#require({ path, version }));
  }

  /** The count of rows at each step from the raw data to an artifact, in the order in which the steps ran. */
  async rows(path: string, { version }: VersionChoice = {}): Promise<RowStep[]> {
    const row = await this.#require({ path, version });
    return inSlices(rowsOf(new Graph(this.#store), row));
  }

  /** Each number in these documents and in those that they include, with its status. By default, in `documents()`. */
  async check(paths?: string[]): Promise<DocumentNumber[]> {
    await this.#services.record.require({ complete: false });
    const manuscripts = await this.manuscripts();
    return manuscripts.check(paths === undefined ? await manuscripts.find() : [paths].flat());
  }

  /** The documents that show an artifact, and those that the user chose to have checked. */
  async documents(): Promise<string[]> {
    return (await this.manuscripts()).find();
  }

  /** @internal */
  async manuscripts(): Promise<Manuscripts> {
    const { Manuscripts } = await import("../core/numbers/documents/manuscripts");
    return new Manuscripts(this.#archive);
  }

  /** The file that holds a version's bytes. It must not be changed. */
  async contentFile(path: string, { version }: VersionChoice = {}): Promise<string> {
    return storedContent(this.#archive, await this.#require({ path, version }));
  }

  /** Null when the two have the same bytes. */
  async compare(before: VersionAddress, after: VersionAddress): Promise<Difference | null> {
    const [old, now] = [await this.#require(before), await this.#require(after)];
    if (old.sha256 === now.sha256) return null;
    const { compareContents } = await import("../core/provenance/differences/contents");
    const fileOf = archivedContents(this.#archive);
    return compareContents(
      now.path,
      { ...old, file: await fileOf(old.sha256) },
      { ...now, file: await fileOf(now.sha256) },
      this.#archive,
    );
  }

  async compareEnvironments(before: VersionAddress, after: VersionAddress): Promise<Difference[]> {
    const [old, now] = [await this.#require(before), await this.#require(after)];
    const code = [old, now].flatMap(({ cellId }) => this.#store.cells.get(cellId ?? "")?.code ?? []);
    return compareEnvironments(environmentOf(this.#archive, old), environmentOf(this.#archive, now), code);
  }

  /** The cells that `reproduce` would run, and the effects that would happen again. */
  async plan(path: string, { version }: VersionChoice = {}): Promise<ReplayPlan> {
    return planOf((await this.#subjectAt({ path, version })).recipe);
  }

  /** Rebuilds an artifact, or the one that a record file describes, in a scratch folder. Rejects only if cancelled. */
  async reproduce(path: string, options: ReproduceOptions & VersionChoice = {}): Promise<Reproduction> {
    const { failed, reproduce } = await import("../core/rebuild/reproduce");
    try {
      this.#services.checkTrust();
      const subject = await this.#subjectAt({ path, version: options.version });
      return await this.#provenance.trackReplay(reproduce(this.#services, subject, options));
    } catch (error) {
      options.signal?.throwIfAborted();
      return failed(error);
    }
  }

  /**
   * Rebuilds what is stale in a scratch folder, puts the results in place, and says what changed. A cell that fails is
   * part of the result.
   */
  async refresh(options: RefreshOptions = {}): Promise<Refresh> {
    return refreshWorkspace(this.#services, { ...options, paths: await this.#artifactPaths(options.paths) });
  }

  /**
   * Reproduces the project's artifacts, or those that are named. Cells that several of them need run once, unless one of
   * them does not hold.
   */
  async verify(options: VerifyOptions = {}): Promise<Verification> {
    const { verify } = await import("../core/rebuild/verify");
    this.#services.checkTrust();
    await this.#services.record.require({ complete: true });
    const paths = await this.#artifactPaths(options.paths);
    return this.#provenance.trackReplay(verify(this.#services, { ...options, paths }));
  }

  /** Writes the record of the project's artifacts into `.assay/provenance/`, to be committed with them. */
  async save({ answers }: SaveOptions = {}): Promise<SavedRecord> {
    const { saveRecord } = await import("../core/travel/save");
    const { environments, secrets } = this.#services;
    await this.#services.record.require({ complete: false });
    const { trackedByGit } = await import("../core/travel/git");
    const quoted = await (await this.manuscripts()).quoted(await trackedByGit(environments, this.#archive.workspace));
    return saveRecord({ archive: this.#archive, environments, mask: secrets.mask, quoted, answers });
  }

  /** Brings back the files that a refresh replaced: that one, or else the latest. */
  undoRefresh(refreshId?: string): Promise<Undone> {
    return this.#provenance.undoRefresh(refreshId);
  }

  /** One artifact's slice, or a whole session, as the text of a file that runs without Assay. */
  async export(what: VersionAddress | { sessionKey: string }, format: ExportFormat = "notebook"): Promise<Exported> {
    const { exportArtifact, exportSession } = await import("../core/provenance/export/export");
    await this.#archive.settled();
    const { environments, secrets } = this.#services;
    const sources = { archive: this.#archive, environments, mask: secrets.mask };
    return "sessionKey" in what
      ? exportSession(sources, what.sessionKey, format)
      : exportArtifact(sources, await this.#require(what), format);
  }

  /**
   * The text of a file that `reproduce` takes in any workspace. It lists what it holds under `holds`.
   * `inputs` adds the input files and the `context`, and `history` the earlier cells that the result does not need.
   */
  async exportRecord(
    path: string,
    {
      version,
      inputs = false,
      history = false,
    }: VersionChoice & { inputs?: boolean | undefined; history?: boolean | undefined } = {},
  ): Promise<string> {
    const { writeRecord } = await import("../core/provenance/recipe/record-file");
    const recipe = await recipeOf(this.#archive, await this.#require({ path, version }));
    return writeRecord(this.#archive, this.#services.secrets.mask.all(recipe), { inputs, history });
  }

  /** Puts a version back in the workspace. Content that it replaces and that is no version yet becomes one. */
  async restore(path: string, version: number): Promise<void> {
    await this.restoreKeeping(path, version);
  }

  /** @internal Like `restore`, and gives the version that holds what was replaced. */
  async restoreKeeping(path: string, version: number): Promise<Target | null> {
    return this.#provenance.restore(await this.#require({ path, version }));
  }

  /** What `undo` would bring back, and which of those files have changed since the cell. */
  planUndo(cellId: string): Promise<UndoPlan> {
    return planUndo(this.#archive, cellId);
  }

  /**
   * Brings back the user's files that a cell overwrote or deleted, and returns their paths. Where one has changed since,
   * the list's `kept` names the version that holds the change.
   */
  async undo(cellId: string): Promise<string[] & Pick<Undone, "kept">> {
    const { paths, kept } = await this.#provenance.undo(cellId);
    // Not enumerable, so that the result still equals a plain list.
    return Object.defineProperty(Object.assign(paths, { kept }), "kept", { enumerable: false });
  }

  /** The old versions that `free` would free, and those that it would keep, with the reasons. */
  planFree(options: Pick<FreeOptions, "keep" | "olderThanDays"> = {}): Promise<FreePlan> {
    return planFree(this.#archive, options);
  }

  /** Frees the contents of those old versions that can be rebuilt. Their records stay. */
  async free(options: FreeOptions = {}): Promise<FreeResult> {
    const freed = await freeVersions(this.#archive, options);
    this.#provenance.options.emit({ type: "artifacts.changed", paths: [] });
    return freed;
  }

  async #subjectAt(address: VersionAddress): Promise<Subject> {
    const { isRecordFile, readRecord } = await import("../core/provenance/recipe/record-file");
    const archive = this.#archive;
    const file = resolve(archive.workspace, address.path);
    if (await isRecordFile(file)) return { ...(await readRecord(archive, file)), past: true };
    const { subjectOf } = await import("../core/rebuild/subject");
    return subjectOf(archive, await this.#require(address), { past: address.version !== undefined });
  }

  /** The path of a record file stands for the artifact that it describes. */
  async #find({ path, version }: VersionAddress): Promise<VersionRow | undefined> {
    const row = await findVersion(this.#archive, path, version);
    if (row || version !== undefined) return row;
    const { isRecordFile, readRecord } = await import("../core/provenance/recipe/record-file");
    const file = resolve(this.#archive.workspace, path);
    if (!(await isRecordFile(file))) return undefined;
    const { target } = (await readRecord(this.#archive, file)).recipe;
    await this.#services.record.include(file);
    return this.#archive.versions.matching(target.path, target.sha256);
  }

  async #artifactPaths(paths: string[] | undefined): Promise<string[] | undefined> {
    const found = [];
    for (const path of paths ?? []) found.push((await this.#find({ path }))?.path ?? path);
    return paths && found;
  }

  async #require({ path, version }: VersionAddress): Promise<VersionRow> {
    const row = await this.#find({ path, version });
    if (row) return row;
    const what = version === undefined ? path : `version ${version} of ${path}`;
    throw new AssayError("provenance.unknown", `Assay has no record of ${what}: no cell in this workspace wrote it.`, {
      remedy: "`assay artifacts` lists the files that have one.",
    });
  }
}
