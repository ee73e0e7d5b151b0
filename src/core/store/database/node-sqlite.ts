// Node's own SQLite, made to behave as better-sqlite3 does.
import type * as NodeSqlite from "node:sqlite";
import type { Database, Driver, Statement } from "./connection";

/** SQLite's primary result codes, in order from 0. */
const RESULT_CODES = `OK ERROR INTERNAL PERM ABORT BUSY LOCKED NOMEM READONLY INTERRUPT IOERR CORRUPT NOTFOUND FULL
  CANTOPEN PROTOCOL EMPTY SCHEMA TOOBIG CONSTRAINT MISMATCH MISUSE NOLFS AUTH FORMAT RANGE NOTADB`.split(/\s+/);
/** The one extended code that means something else than its primary one: a full disk. */
const IOERR_SHMSIZE = 4874;

export function loadNodeSqlite(): Driver {
  const sqlite = withoutWarnings(() => process.getBuiltinModule("node:sqlite") as typeof NodeSqlite | undefined);
  if (!sqlite) throw new Error(`it is missing from this Node ${process.versions.node}, or turned off`);
  // This came in the same release as the busy timeout, which an older one would ignore.
  if (!("columns" in sqlite.StatementSync.prototype)) throw new Error(`Node ${process.versions.node} is too old`);
  return (file, timeout) => translating(() => new NodeDatabase(file, new sqlite.DatabaseSync(file, { timeout })));
}

class NodeDatabase implements Database {
  /** Out of sight, since its getters throw once it is closed. */
  readonly #db: NodeSqlite.DatabaseSync;

  constructor(
    readonly name: string,
    db: NodeSqlite.DatabaseSync,
  ) {
    this.#db = db;
  }

  get open(): boolean {
    return this.#db.isOpen;
  }

  get inTransaction(): boolean {
    return this.#db.isOpen && this.#db.isTransaction;
  }

  exec(statements: string): void {
    translating(() => this.#db.exec(statements));
  }

  prepare(source: string): Statement {
    const statement = translating(() => this.#db.prepare(this.#keepingNuls(source)));
    statement.setAllowUnknownNamedParameters(true);
    return {
      run: (...parameters) => ({ changes: Number(translating(() => statement.run(...bindable(parameters))).changes) }),
      get(...parameters) {
        const row = translating(() => statement.get(...bindable(parameters)));
        return row && plainRow(row);
      },
      all: (...parameters) => translating(() => statement.all(...bindable(parameters))).map(plainRow),
    };
  }

  pragma(source: string, options?: { simple: true }): unknown {
    const rows = this.prepare(`PRAGMA ${source}`).all();
    return options ? Object.values(rows[0] ?? {})[0] : rows;
  }

  transaction<Args extends unknown[], T>(work: (...args: Args) => T): { immediate(...args: Args): T } {
    return {
      immediate: (...args) => {
        this.exec("BEGIN IMMEDIATE");
        try {
          const result = work(...args);
          this.exec("COMMIT");
          return result;
        } catch (error) {
          // After some faults, such as a full disk, SQLite has rolled back already.
          if (this.inTransaction) this.exec("ROLLBACK");
          throw error;
        }
      },
    };
  }

  close(): void {
    if (this.#db.isOpen) this.#db.close();
  }

  /** Node cuts text off at its first NUL when it reads it. So a query hands such text over as bytes. */
  #keepingNuls(source: string): string {
    if (!/^\s*(SELECT|WITH)\b/i.test(source) || /\bRETURNING\b/i.test(source)) return source;
    const names = this.#db
      .prepare(source)
      .columns()
      .map(({ name }) => `"${name.replaceAll('"', '""')}"`);
    const columns = names.map((name) => `iif(instr(${name}, char(0)), CAST(${name} AS BLOB), ${name}) AS ${name}`);
    // SQLite keeps the order of a subquery for an outer query that neither joins, groups nor sorts.
    return names.length === 0 ? source : `SELECT ${columns.join(", ")} FROM (${source}\n)`;
  }
}

/** Node refuses `undefined`, which better-sqlite3 binds as null. */
function bindable(parameters: unknown[]): NodeSqlite.SQLInputValue[] {
  return parameters.map((parameter) =>
    typeof parameter === "object" && parameter !== null
      ? Object.fromEntries(Object.entries(parameter).map(([name, value]) => [name, value ?? null]))
      : (parameter ?? null),
  ) as NodeSqlite.SQLInputValue[];
}

function plainRow(row: Record<string, NodeSqlite.SQLOutputValue>): Record<string, unknown> {
  const plain: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(row)) {
    plain[name] = value instanceof Uint8Array ? Buffer.from(value).toString() : value;
  }
  return plain;
}

/** Node gives every fault the code `ERR_SQLITE_ERROR`, and SQLite's own as a number. */
function translating<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { errcode } = error as { errcode?: unknown };
    if (typeof errcode !== "number") throw error;
    const name = errcode === IOERR_SHMSIZE ? "IOERR_SHMSIZE" : (RESULT_CODES[errcode & 0xff] ?? "ERROR");
    throw Object.assign(error as Error, { code: `SQLITE_${name}` });
  }
}

/** Node 22 announces the module as experimental while it loads, which a user can do nothing about. */
function withoutWarnings<T>(load: () => T): T {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is put back where it was
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  try {
    return load();
  } finally {
    process.emitWarning = emitWarning;
  }
}
