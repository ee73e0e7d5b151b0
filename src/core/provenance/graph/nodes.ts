// What the graph is made of. Each node leads to its sources: what it was made from.
import type { Input } from "../../store/schema/trace";
import type { GraphCell, StatementRow } from "../../store/tables/graph";
import type { VersionRow } from "../../store/tables/versions";

export type Node = StatementNode | ReadNode | VersionNode | Junction;

export interface CellNode extends GraphCell {
  /** At least one. */
  statements: StatementNode[];
  /** The reads that any statement may have made. */
  looseReads: Junction | undefined;
  /** By path, the statements that are known to have written it. */
  writers: Map<string, StatementNode[]>;
  /** By path, the earlier contents of the files that it only added to. */
  appended: Map<string, ReadNode>;
  /** Stands for the writer of a file that no statement is known to have written. */
  anyStatement: Junction;
}

export interface StatementNode extends StatementRow {
  type: "statement";
  cell: CellNode;
  reads: ReadNode[];
  /** Set on the part of a statement that ran before it shared variables with a child: the `seq` of the child's start. */
  until?: number;
}

export interface ReadNode {
  type: "read";
  cell: CellNode;
  input: Input;
  /** An earlier statement of the same cell wrote the file. */
  own?: boolean;
}

export interface VersionNode {
  type: "version";
  row: VersionRow;
}

/** Gathers other nodes, as the value of a variable gathers the statements that built it. */
export interface Junction {
  type: "junction";
  sources: () => Node[];
  /** `replay`: it must run first, and gives no data. `data`: it gives data, which a replay takes from the record. */
  only?: "replay" | "data";
  /** It is what a child handed to its parent. */
  fromChild?: boolean;
  /** Set when the result may or may not depend on the sources. It is the subject of a sentence that says so. */
  maybe?: string;
}

/** Where the content that a statement read came from. */
export interface Origin {
  /** Undefined for a file that Assay has no version of. */
  version?: VersionRow | undefined;
  /** A later version with the same bytes. The file now rests on what that one was made from. */
  rewritten?: VersionRow | undefined;
  /** Without a version: the statements that wrote it. */
  writers: StatementNode[];
  /** What to compare with the workspace. Undefined for what the cell itself made, and did not leave behind. */
  expected: Input | undefined;
}

export function junction(
  sources: () => Node[],
  options: Pick<Junction, "only" | "fromChild" | "maybe"> = {},
): Junction {
  return { type: "junction", sources, ...options };
}

/** All that a cell took from outside itself. */
export function readsOf({ statements, looseReads, appended }: CellNode): ReadNode[] {
  const reads = [...statements.flatMap(({ reads }) => reads), ...(looseReads?.sources() ?? []), ...appended.values()];
  return reads.filter((node): node is ReadNode => node.type === "read" && !node.own);
}

export function remembered<Key, Value>(memory: Map<Key, Value>, key: Key, make: () => Value): Value {
  const known = memory.get(key);
  if (known !== undefined || memory.has(key)) return known as Value;
  const value = make();
  memory.set(key, value);
  return value;
}
