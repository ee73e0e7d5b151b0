import type { Pausable } from "../../../base/pacing";
import type { Graph } from "./graph";
import type { Node } from "./nodes";

/** Nodes with the sources of their data. Each comes after all of its own. */
export type Ancestry = Map<Node, Node[]>;

/**
 * How to follow a file that was read. `recorded`: to the version that was read. `today`: to the last version with the
 * same bytes. `not`: the walk ends at files.
 */
export type Files = "recorded" | "today" | "not";

interface Visit {
  node: Node;
  sources: Node[];
  next: number;
  /** It leads to a later version than the one that was read. */
  forward: boolean;
}

/** All that gave data to these nodes. The walk keeps its own stack, since chains can be of any length. */
export function* ancestryOf(graph: Graph, targets: Iterable<Node>, files: Files): Pausable<Ancestry> {
  const ancestry: Ancestry = new Map();
  const stack: Visit[] = [];
  const depths = new Map<Node, number>();

  function enter(node: Node, mayGoForward: boolean): void {
    const later = mayGoForward && node.type === "read" ? graph.originOf(node).rewritten : undefined;
    const sources = later ? [graph.version(later)] : node.type === "read" && files === "not" ? [] : dataOf(graph, node);
    depths.set(node, stack.length);
    stack.push({ node, sources, next: 0, forward: later !== undefined });
  }

  /** The later version was itself made from this read, so the read goes to the version that was recorded. */
  function breakCycle(head: number): boolean {
    for (let depth = stack.length - 1; depth >= head; depth--) {
      const visit = stack[depth];
      if (!visit?.forward) continue;
      for (const { node } of stack.splice(depth)) depths.delete(node);
      enter(visit.node, false);
      return true;
    }
    return false;
  }

  for (const target of targets) {
    if (!ancestry.has(target)) enter(target, files === "today");
    for (let visit = stack.at(-1); visit; visit = stack.at(-1)) {
      yield;
      const source = visit.sources[visit.next++];
      if (!source) {
        ancestry.set(visit.node, visit.sources);
        depths.delete(visit.node);
        stack.pop();
      } else if (!ancestry.has(source)) {
        const head = depths.get(source);
        if (head === undefined) enter(source, files === "today");
        // Only cells that ran at the same time, and count as one statement each, can have read each other's files.
        else if (!breakCycle(head)) visit.sources = visit.sources.toSpliced(--visit.next, 1);
      }
    }
  }
  return ancestry;
}

/** The sources that give a node data. */
export function dataOf(graph: Graph, node: Node): Node[] {
  return graph.sources(node).filter((source) => {
    // A file that was handed to other code and then changed is more likely its output than its input.
    if (source.type === "read") return !(source.input.inferred && source.input.replaced);
    return source.type !== "junction" || source.only !== "replay";
  });
}

/** The part of an ancestry on which a node certainly depends, in the same order. */
export function* certainPart(ancestry: Ancestry, target: Node): Pausable<Ancestry> {
  const reached = new Set([target]);
  // A Set's iterator also visits what is added while it runs.
  for (const node of reached) {
    for (const source of ancestry.get(node) ?? []) if (!isUncertain(source)) reached.add(source);
    yield;
  }
  const part: Ancestry = new Map();
  for (const [node, sources] of ancestry) {
    if (reached.has(node))
      part.set(
        node,
        sources.filter((source) => !isUncertain(source)),
      );
    yield;
  }
  return part;
}

export function isUncertain(node: Node): boolean {
  return node.type === "junction" && node.maybe !== undefined;
}
