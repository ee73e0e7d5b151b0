import { KERNEL_LIMITS } from "../../kernels/settings";

export const MAX_STORED_BYTES = KERNEL_LIMITS.copiedFileBytes;
/** A larger input is known by its size and time, and has no hash. */
export const MAX_HASHED_INPUT_BYTES = 16 * 1024 ** 3;
export const MAX_FILES_PER_CELL = KERNEL_LIMITS.filesPerCell;
export const MAX_WATCHED_FOLDERS = 50_000;
/** For one query of the graph. */
export const MAX_GRAPH_CELLS = 100_000;
export const MAX_GRAPH_READS = 500_000;
export const MAX_LISTED_ARTIFACTS = 200_000;
/** Of each kind, changes and doubts, in one summary. */
export const MAX_REASONS = 20;
