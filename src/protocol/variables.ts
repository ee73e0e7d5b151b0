export interface Variable {
  name: string;
  type: string;
  /** The length of each dimension; null for a value that has none. */
  shape: number[] | null;
  /** An estimate, from a sample where the value is large. */
  bytes: number | null;
  preview: string;
  /** How many items, columns or fields it holds. */
  children: number;
  /** Whether the data viewer can show it. */
  tabular: boolean;
}

/** A variable's name, then a position for each step inside it. */
export type ValuePath = [string, ...number[]];

export interface VariablePage {
  variables: Variable[];
  /** Also counts those that are not on this page. */
  total: number;
}

export interface VariableListing extends VariablePage {
  /** The kernel's resident memory; null where the system does not say. */
  memoryBytes: number | null;
}

export interface CheckpointResult {
  generationId: string;
  /** Null if nothing was written, because the kernel holds no data. */
  asOfCellId: string | null;
  saved: string[];
  skipped: { name: string; reason: string }[];
  bytes: number;
}

export interface RestoreResult {
  /** The new generation. */
  generationId: string;
  asOfCellId: string;
  restored: string[];
  /** `cellIds` are the cells that would rebuild it. */
  missing: { name: string; reason: string; cellIds: string[] }[];
  /** Cells that ran after the checkpoint: their effects on variables are not in it. */
  laterCellIds: string[];
}
