import type { Cell } from "./cell";
import type { Language } from "./environment";

export interface PageRequest {
  /** The `next` of the page before. */
  cursor?: string | undefined;
  limit?: number | undefined;
}

export interface Page<Row> {
  rows: Row[];
  /** Null on the last page. */
  next: string | null;
}

export interface SessionRow {
  sessionKey: string;
  title: string;
  updatedAt: string;
}

export interface AgentRow {
  agentId: string;
  parentAgentId: string | null;
  /** A child's name; null for the root, and for the agent `replay`, which owns the kernels of Reproduce. */
  name: string | null;
  generations: number;
  live: boolean;
}

export interface CellRow {
  cellId: string;
  language: Language;
  status: Cell["status"];
  author: Cell["author"];
  /** Its first 2,000 characters. */
  code: string;
  startedAt: string;
  /** How many versions it made. */
  artifacts: number;
}
