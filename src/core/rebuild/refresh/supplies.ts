// Which content of a file a step must be given. Most get today's. One that edits a file in place gets what it first read.
import { inSlices } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import type { Archive } from "../../provenance/archive/archive";
import { compareInputs } from "../../provenance/archive/input-changes";
import { wasClearedAway } from "../../provenance/graph/checking";
import { Descent } from "../../provenance/graph/descent";
import type { Graph } from "../../provenance/graph/graph";
import { remembered, type CellNode, type ReadNode } from "../../provenance/graph/nodes";
import type { Subject } from "../../provenance/graph/state";
import type { VersionRow } from "../../store/tables/versions";
import { readsOf, type Steps } from "./steps";

export type Supply =
  /** The workspace as it is. */
  | { from: "today"; differs: boolean }
  /** A stale file, once it is rebuilt. */
  | { from: "target"; row: VersionRow }
  /**
   * What the cells later replaced or removed. `row` is its version, if a cell made it. Unless the cell that did so runs
   * again too, the new record would take the file for changed data: `edit` is the version that it made.
   */
  | { from: "past"; row: VersionRow | undefined; edit: VersionRow | undefined; remover: CellNode | undefined }
  /** The user has changed a file that was edited in place, so it may or may not hold that edit. */
  | { from: "nowhere" };

export class Supplies {
  readonly #descent: Descent;
  readonly #byCell = new Map<CellNode, Promise<Map<ReadNode, Supply>>>();

  constructor(
    private readonly archive: Archive,
    private readonly graph: Graph,
    private readonly steps: Steps,
    private readonly stale: Map<string, Subject>,
  ) {
    this.#descent = new Descent(graph);
  }

  /** For each read of one record. */
  of(cell: CellNode): Promise<Map<ReadNode, Supply>> {
    return remembered(this.#byCell, cell, () => this.#decideAll(cell));
  }

  async #decideAll(cell: CellNode): Promise<Map<ReadNode, Supply>> {
    const reads = readsOf(cell);
    const changes = await compareInputs(
      this.archive,
      reads.map((read) => ({ ...read.input, read })),
      { isMadeFrom: (version, { read }) => this.#descent.isMadeFrom(version, read) },
    );
    const supplies = new Map<ReadNode, Supply>();
    for (const [index, read] of reads.entries()) {
      supplies.set(read, await this.#decide(read, changes[index]?.kind !== "same"));
    }
    return supplies;
  }

  async #decide(read: ReadNode, differs: boolean): Promise<Supply> {
    const { archive, graph } = this;
    const { path, kind, appended, replaced } = read.input;
    const today = { from: "today", differs } as const;
    const target = this.stale.get(path);
    // A log that is up to date has this cell's lines already, and gives the cell nothing.
    if (kind !== undefined || !isInside(path) || (appended && !target)) return today;
    if (!differs && !replaced) return target ? { from: "target", row: target.row } : today;

    const { version } = graph.originOf(read);
    const past = { from: "past", row: version?.cellId ? version : undefined } as const;
    const [file] = await archive.hash([path]);
    if (!file && wasClearedAway(graph, read)) {
      const remover = graph.cells.statement(graph.store.graph.lastUnversionedWrite(path) ?? -1)?.cell;
      return { ...past, edit: undefined, remover };
    }
    const onDisk = target?.row ?? (file?.sha256 ? archive.versions.matching(path, file.sha256) : undefined);
    const edit = onDisk?.cellId ? onDisk : archive.versions.lastWritten(path);
    if (edit && (await this.#isMadeFrom(edit, read))) {
      if (edit === onDisk) return { ...past, edit, remover: undefined };
      if (differs && file && !appended) return { from: "nowhere" };
    }
    return target ? { from: "target", row: target.row } : today;
  }

  /** From this read, in any record of its step. */
  async #isMadeFrom(version: VersionRow, { cell, input }: ReadNode): Promise<boolean> {
    for (const record of this.steps.of(cell).records) {
      for (const read of this.#readsByPath(record).get(input.path) ?? []) {
        if (await inSlices(this.#descent.searching(version, read))) return true;
      }
    }
    return false;
  }

  readonly #reads = new Map<CellNode, Map<string, ReadNode[]>>();

  #readsByPath(cell: CellNode): Map<string, ReadNode[]> {
    const ofFiles = (): ReadNode[] => readsOf(cell).filter(({ input }) => input.kind === undefined);
    return remembered(this.#reads, cell, () => Map.groupBy(ofFiles(), ({ input }) => input.path));
  }
}
