import type { Pausable } from "../../../base/pacing";
import type { Store } from "../../store/store";
import { ancestryOf, isUncertain } from "./ancestry";
import type { Graph } from "./graph";
import type { Node } from "./nodes";
import type { Subject } from "./state";

/**
 * The paths that may have been made from a file: whatever a kernel wrote once it had read that, or had been given
 * values by one that had, and so on. `madeFrom` then asks the statements.
 */
export function* downstreamOf({ graph }: Store, source: string): Pausable<string[]> {
  const paths = new Set([source]);
  /** For each generation, the first cell whose files are in `paths`. */
  const covered = new Map<string, number>();
  for (const path of paths) {
    const starts = [...graph.readersOf(path), ...(path === source ? graph.writersOf(path) : [])];
    for (const { generationId, seq } of starts) {
      const until = covered.get(generationId) ?? Infinity;
      if (seq >= until) continue;
      covered.set(generationId, seq);
      if (until === Infinity) for (const id of graph.heirsOf(generationId)) starts.push({ generationId: id, seq: 0 });
      for (const cell of graph.cellsOf(generationId, { from: seq, until })) {
        for (const written of graph.pathsWrittenBy(cell.cellId)) paths.add(written);
        yield;
      }
    }
    yield;
  }
  paths.delete(source);
  return [...paths];
}

/** Those of the versions that were made from a file, in an order in which they can be rebuilt. */
export function* madeFrom(graph: Graph, source: string, subjects: Subject[]): Pausable<Subject[]> {
  const targets = new Map<Node, Subject>(subjects.map((subject) => [graph.version(subject.row), subject]));
  const reached = new Set<Node>();
  const made: Subject[] = [];
  for (const [node, sources] of yield* ancestryOf(graph, targets.keys(), "today")) {
    yield;
    const readsIt = node.type === "read" && node.input.path === source;
    if (isUncertain(node) || !(readsIt || sources.some((other) => reached.has(other)))) continue;
    reached.add(node);
    const subject = targets.get(node);
    if (subject) made.push(subject);
  }
  return made;
}
