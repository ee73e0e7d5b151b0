// Cells run whole, so a slice holds statements that its result does not rest on. Their inputs may be gone by now.
import type { Pausable } from "../../../base/pacing";
import { ancestryOf } from "../graph/ancestry";
import type { Graph } from "../graph/graph";
import type { CellNode, Node } from "../graph/nodes";
import { nodesNeededBy } from "../slice";

/**
 * By cell, the lines of the statements that may fail: none of the results needs them, and they rest on a read that none
 * of the results does. A check of a result's own data, such as an `assert`, is not among them.
 */
export function* sideWorkOf(graph: Graph, results: Node[], slice: CellNode[]): Pausable<Map<string, number[]>> {
  const needed = yield* nodesNeededBy(graph, results);
  const others = slice.flatMap(({ statements }) => statements.filter((statement) => !needed.has(statement)));
  const exposed = new Set<Node>();
  for (const [node, sources] of yield* ancestryOf(graph, others, "not")) {
    if (!needed.has(node) && (node.type === "read" || sources.some((source) => exposed.has(source)))) exposed.add(node);
    yield;
  }
  const lines = new Map<string, number[]>();
  for (const { cellId, status, statements } of slice) {
    // A statement that moves or removes a file needs the one that wrote it.
    const atRisk = new Set<string>();
    for (const statement of statements) {
      if (statement.writes.some((path) => atRisk.has(path))) exposed.add(statement);
      if (exposed.has(statement)) for (const path of statement.writes) atRisk.add(path);
    }
    // Where a cell failed then, it ends now too.
    const stop = status === "ok" ? undefined : statements.at(-1)?.line;
    const own = [...Map.groupBy(statements, ({ line }) => line)].flatMap(([line, entries]) => {
      const mayFail = entries.some((entry) => exposed.has(entry)) && !entries.some((entry) => needed.has(entry));
      return mayFail && line !== null && line !== stop ? line : [];
    });
    if (own.length > 0) lines.set(cellId, own);
    yield;
  }
  return lines;
}
