import type { Cell } from "./cell";
import type { Language } from "./environment";

export type LineageNode = { id: string } & (
  | {
      type: "cell";
      cellId: string;
      sessionKey: string;
      agentId: string;
      language: Language;
      status: Cell["status"];
      code: string;
    }
  /** `version` is null for a file that no cell wrote. */
  | { type: "file"; path: string; sha256: string | null; version: number | null }
);

/** From what was used to what it made. There are no cycles. */
export interface LineageEdge {
  from: string;
  to: string;
  kind: "read" | "wrote" | "variables";
}

export interface Lineage {
  /** Every edge leads from an earlier node to a later one. The artifact is last. */
  nodes: LineageNode[];
  edges: LineageEdge[];
  /** What was left out to keep the graph readable: the earliest cells, and inputs past the first few of a cell. */
  omitted: { cells: number; inputs: number };
}
