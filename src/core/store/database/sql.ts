import { dirname } from "node:path";
import { closedError } from "../../../base/errors";
import type { Database, Statement } from "./connection";
import { markSuspect } from "./damage";
import { explainFault, isDamage } from "./errors";

/** Runs SQL through statements that are prepared once, and turns SQLite's faults into errors with a remedy. */
export class Sql {
  readonly #statements = new Map<string, Statement>();
  readonly #transaction: (work: () => unknown) => unknown;

  constructor(readonly db: Database) {
    const transaction = db.transaction((work: () => unknown) => work());
    // Taking the write lock at the start makes another process wait; a later upgrade would fail at once.
    this.#transaction = (work) => transaction.immediate(work);
  }

  /** Returns the number of rows changed. */
  run(source: string, ...parameters: unknown[]): number {
    return this.#guard(() => this.#prepare(source).run(...parameters).changes);
  }

  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
  get<Row>(source: string, ...parameters: unknown[]): Row | undefined {
    return this.#guard(() => this.#prepare(source).get(...parameters) as Row | undefined);
  }

  all<Row>(source: string, ...parameters: unknown[]): Row[] {
    return this.#guard(() => this.#prepare(source).all(...parameters) as Row[]);
  }

  /** Commits all that `work` writes, or none of it. A nested call is part of the outer one. */
  write<T>(work: () => T): T {
    return this.db.inTransaction ? work() : this.#guard(() => this.#transaction(work) as T);
  }

  #prepare(source: string): Statement {
    let statement = this.#statements.get(source);
    if (!statement) this.#statements.set(source, (statement = this.db.prepare(withOnePlan(source))));
    return statement;
  }

  #guard<T>(work: () => T): T {
    if (!this.db.open) throw closedError();
    try {
      return work();
    } catch (error) {
      throw storeError(error, this.db);
    }
  }
}

/**
 * SQLite plans a statement again each time that a parameter which is compared with an index is bound, in case its value
 * suggests a better plan. That costs five times as much as the lookup. A unary plus hides the value, and changes no result.
 */
function withOnePlan(source: string): string {
  return source.replace(/(?<=(?:[=<>]|\bLIMIT) )(?=[?@])/g, "+");
}

/**
 * A full disk, a read-only folder, a lock or damage, as an `AssayError` with a remedy; other errors as they are.
 * After damage, the next start checks the whole file.
 */
export function storeError(error: unknown, { name }: Database): Error {
  if (name === ":memory:") return explainFault(error);
  if (isDamage(error)) markSuspect(name);
  return explainFault(error, dirname(name));
}

/** Reads a JSON column that Assay itself wrote. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows its columns
export function fromJson<T>(text: string | null): T {
  return (text === null ? null : JSON.parse(text)) as T;
}

export function toJson(value: unknown): string | null {
  return value === null || value === undefined ? null : JSON.stringify(value);
}
