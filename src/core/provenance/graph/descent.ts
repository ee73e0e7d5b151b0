import { atOnce, type Pausable } from "../../../base/pacing";
import type { VersionRow } from "../../store/tables/versions";
import { dataOf } from "./ancestry";
import type { Graph } from "./graph";
import { remembered, type CellNode, type Node, type ReadNode } from "./nodes";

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

  constructor(private readonly graph: Graph) {}

  isMadeFrom(version: VersionRow, read: ReadNode): boolean {
    return atOnce(this.searching(version, read));
  }

  *searching(version: VersionRow, read: ReadNode): Pausable<boolean> {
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
