// The statements that a result rests on, in the terms that the watching of tables uses: cells and lines.
import type { Pausable } from "../../../base/pacing";
import { statementAt } from "../../store/tables/indexing";
import type { VersionRow } from "../../store/tables/versions";
import { ancestryOf, certainPart } from "../graph/ancestry";
import type { Graph } from "../graph/graph";
import { remembered, type CellNode, type Node, type StatementNode } from "../graph/nodes";

/** The top-level statements that begin on one line, or a whole cell that was not recorded by statement. */
export interface Source {
  cell: CellNode;
  line: number | null;
  /** The files that it read. */
  reads: Set<string>;
  /** Those that it wrote, and that the result is or rests on. */
  writes: Set<string>;
}

/** In the order in which they ran, through variables, files and sessions. */
export function* sourcesOf(graph: Graph, row: VersionRow): Pausable<Source[]> {
  const target = graph.version(row);
  const ancestry = yield* certainPart(yield* ancestryOf(graph, [target], "recorded"), target);
  // A statement that waited for a child ends after the child's, though its cell began first.
  const ends = new Map<Node, number>();
  const statements: StatementNode[] = [];
  const writes = new Map<Node, string[]>();
  for (const [node, sources] of ancestry) {
    const own = node.type === "statement" ? node.id : 0;
    ends.set(
      node,
      sources.reduce((latest, source) => Math.max(latest, ends.get(source) ?? 0), own),
    );
    if (node.type === "statement" && !onlyShows(node)) statements.push(node);
    const path = node.type === "version" ? node.row.path : node.type === "read" ? node.input.path : undefined;
    if (path !== undefined) for (const source of sources) remembered(writes, source, () => []).push(path);
    yield;
  }

  const byLine = new Map<string, Source>();
  for (const statement of statements.sort((a, b) => (ends.get(a) ?? 0) - (ends.get(b) ?? 0))) {
    const { cell, line } = statement;
    const source = remembered(byLine, `${cell.seq} ${line}`, () => ({
      cell,
      line,
      reads: new Set<string>(),
      writes: new Set<string>(),
    }));
    for (const read of ancestry.get(statement) ?? []) {
      if (read.type === "read" && !read.input.kind) source.reads.add(read.input.path);
    }
    for (const path of [statement, cell.anyStatement].flatMap((node) => writes.get(node) ?? []))
      source.writes.add(path);
    yield;
  }
  return [...byLine.values()];
}

/** Those of a cell's findings or steps that belong to one of its statements. */
export function partOf<Item extends { line: number; statementLine?: number | undefined }>(
  { cell, line }: Source,
  items: Item[],
): Item[] {
  return items.filter((item) => statementAt(cell.statements, item.statementLine ?? item.line)?.line === line);
}

/** The entry for a figure that is shown has the line of whichever statement came last, and none of its data. */
function onlyShows({ uses, line }: StatementNode): boolean {
  return line !== null && uses.length > 0 && uses.every((name) => name.startsWith("@figure"));
}
