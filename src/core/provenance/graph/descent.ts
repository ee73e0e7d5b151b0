import { atOnce, type Pausable } from "../../../base/pacing";
import type { VersionRow } from "../../store/tables/versions";
import { dataOf } from "./ancestry";
import type { Graph } from "./graph";
import { readsOf, remembered, type CellNode, type Node, type ReadNode } from "./nodes";

/** A search backwards from one statement. It goes only as far as the questions so far have needed. */
interface Search {
  reached: Set<Node>;
  waiting: Node[];
  /** Put aside as older than the earliest cell that was asked about. */
  older: Node[];
  earliest: number;
}

/** Tells whether a version was made from a read, which is how an edit in place is told from new data. */
export class Descent {
  readonly #searches = new Map<Node, Search>();
  readonly #otherRuns = new Map<CellNode, Map<string, ReadNode[]>>();

  constructor(private readonly graph: Graph) {}

  isMadeFrom(version: VersionRow, read: ReadNode): boolean {
    return atOnce(this.searching(version, read));
  }

  *searching(version: VersionRow, read: ReadNode): Pausable<boolean> {
    for (const one of [read, ...this.#twinsOf(read)]) if (yield* this.#leadsTo(version, one)) return true;
    return false;
  }

  /** The same read in the other runs of a cell that refreshes have repeated. */
  #twinsOf({ cell, input }: ReadNode): ReadNode[] {
    const others = remembered(this.#otherRuns, cell, () => {
      const { store, cells } = this.graph;
      const first = store.cells.firstRunOf(cell.cellId);
      const ids = [...store.cells.repeatsOf(first), first].filter((id) => id !== cell.cellId);
      const reads = ids.flatMap((id) => cells.get(id) ?? []).flatMap(readsOf);
      return Map.groupBy(reads, (read) => read.input.path);
    });
    return others.get(input.path)?.filter((other) => other.input.kind === input.kind) ?? [];
  }

  *#leadsTo(version: VersionRow, read: ReadNode): Pausable<boolean> {
    // Searches begin at statements, so the thousands of files that one statement may write share one.
    for (const writer of this.graph.sources(this.graph.version(version))) {
      const fresh = (): Search => ({ reached: new Set([writer]), waiting: [writer], older: [], earliest: Infinity });
      if (yield* this.#reaches(remembered(this.#searches, writer, fresh), read)) return true;
    }
    return false;
  }

  *#reaches(search: Search, read: ReadNode): Pausable<boolean> {
    if (read.cell.seq < search.earliest) {
      search.earliest = read.cell.seq;
      search.waiting = [...search.older.splice(0), ...search.waiting];
    }
    while (!search.reached.has(read)) {
      const node = search.waiting.pop();
      if (!node) return false;
      if (node.type === "statement" && node.cell.seq < search.earliest && endedBefore(node.cell, read.cell)) {
        search.older.push(node);
        continue;
      }
      for (const source of dataOf(this.graph, node)) {
        if (!search.reached.has(source)) search.waiting.push(source);
        search.reached.add(source);
      }
      yield;
    }
    return true;
  }
}

function endedBefore({ endedAt }: CellNode, { startedAt }: CellNode): boolean {
  return endedAt !== null && endedAt <= startedAt;
}
