// What Assay asks of a SQLite driver. It is a part of better-sqlite3's API, and has the same meaning.

export type Driver = (file: string, busyTimeoutMs: number) => Database;

/** A fault of SQLite is an error whose `code` begins with the name of its result code, such as `SQLITE_BUSY`. */
export interface Database {
  /** The path of the file. */
  readonly name: string;
  readonly open: boolean;
  readonly inTransaction: boolean;
  exec(statements: string): void;
  prepare(source: string): Statement;
  /** With `simple`, the first value of the first row; else the rows. */
  pragma(source: string, options?: { simple: true }): unknown;
  /** `immediate` takes the write lock, and commits all that `work` writes or none of it. It must not be nested. */
  transaction<Args extends unknown[], T>(work: (...args: Args) => T): { immediate(...args: Args): T };
  close(): void;
}

/** Takes a value for each `?`, or one object with each `@name`. A value is text, a number or null; never a blob. */
export interface Statement {
  run(...parameters: unknown[]): { changes: number };
  get(...parameters: unknown[]): unknown;
  all(...parameters: unknown[]): unknown[];
}
