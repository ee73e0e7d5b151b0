/** A larger file is hashed, and not copied. The kernel has the same limit for the files that Undo keeps. */
export const MAX_STORED_BYTES = 100 * 1024 * 1024;
/** A larger input is known by its size and time, and has no hash. */
export const MAX_HASHED_INPUT_BYTES = 16 * 1024 ** 3;
/** For the files that one cell writes; the kernel has the same limit for those that it reads. */
export const MAX_FILES_PER_CELL = 20_000;
export const MAX_WATCHED_FOLDERS = 50_000;
