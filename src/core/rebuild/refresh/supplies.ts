// Which content of a file a step must be given. Most get today's. One that edits a file in place gets what it first read.
import { inSlices } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import type { Archive } from "../../provenance/archive/archive";
import { compareInputs } from "../../provenance/archive/input-changes";
import { entryLabel, namesIn } from "../../provenance/archive/listings";
import { wasClearedAway } from "../../provenance/graph/checking";
import { Descent } from "../../provenance/graph/descent";
import type { Graph } from "../../provenance/graph/graph";
import { readsOf, remembered, type CellNode, type ReadNode } from "../../provenance/graph/nodes";
import type { Subject } from "../../provenance/graph/state";
import type { VersionRow } from "../../store/tables/versions";

export type Supply =
  /** The workspace as it is, but for the results that were made from this very look into it, which it `hides`. */
  | { from: "today"; differs: boolean; hides?: string[] }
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
      const { kind, found = [] } = changes[index] ?? {};
      const differs = kind !== "same";
      const isLook = read.input.kind === "listing" || read.input.kind === "absent";
      supplies.set(
        read,
        isLook
          ? { from: "today", differs, hides: await this.#resultsIn(read, found) }
          : await this.#decide(read, differs),
      );
    }
    // A cell gets one content of a file. Where any of its reads fed an edit in place, today's would get that edit twice.
    const edited = new Map<string, Supply>();
    for (const [{ input }, supply] of supplies) {
      if (supply.from === "past" || supply.from === "nowhere") edited.set(input.path, supply);
    }
    for (const read of reads) {
      const supply = read.input.kind === undefined && edited.get(read.input.path);
      if (supply) supplies.set(read, supply);
    }
    return supplies;
  }

  /** Code that sums a folder and saves the sum there must not find it the second time. */
  async #resultsIn({ input }: ReadNode, found: string[]): Promise<string[]> {
    const [names] = input.kind === "listing" ? await namesIn(this.archive, [input]) : [[""]];
    const wanted = new Set(found);
    const paths = (names ?? []).filter((name) => !name.endsWith("/")).map((name) => entryLabel(input.path, name));
    return paths.filter((path) => !wanted.has(path) && this.archive.versions.latest(path)?.cellId);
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
    if (edit && (await inSlices(this.#descent.searching(edit, read)))) {
      if (edit === onDisk) return { ...past, edit, remover: undefined };
      if (differs && file && !appended) return { from: "nowhere" };
    }
    return target ? { from: "target", row: target.row } : today;
  }
}
