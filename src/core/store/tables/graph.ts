import type { Cell } from "../../../protocol/cell";
import { fromJson, type Sql } from "../database/sql";
import { STATEMENTS_PER_CELL } from "../schema/graph";
import type { Input } from "../schema/trace";
import type { ChildAnswer, IndexedStatement, Role } from "./indexing";

export interface GraphCell extends Pick<Cell, "cellId" | "status" | "startedAt" | "endedAt"> {
  seq: number;
  generationId: string;
}

export interface StatementRow extends Omit<IndexedStatement, "bindings" | "unversioned" | "skipped"> {
  id: number;
}

export interface BindingRow {
  name: string;
  statement: number;
  role: Role;
}

type Lists = "uses" | "writes" | "rereads" | "children";

const CELLS = `SELECT seq, cell_id AS cellId, generation_id AS generationId, status, started_at AS startedAt,
  ended_at AS endedAt FROM cells WHERE generation_id IS NOT NULL`;

export function firstStatementOf(cellSeq: number): number {
  return cellSeq * STATEMENTS_PER_CELL;
}

export function cellSeqOf(statement: number): number {
  return Math.floor(statement / STATEMENTS_PER_CELL);
}

/** Statements, the names that they bound and the files that they read, indexed from either end. */
export class GraphTable {
  constructor(private readonly sql: Sql) {}

  /** Replaces what the graph held of that cell's statements. */
  setStatements({ seq, generationId }: GraphCell, statements: IndexedStatement[]): void {
    const range = rangeOf(seq);
    if (this.sql.run("DELETE FROM statements WHERE statement BETWEEN ? AND ?", ...range) > 0) {
      this.sql.run(
        "DELETE FROM bindings WHERE generation_id = ? AND statement BETWEEN ? AND ?",
        generationId,
        ...range,
      );
    }
    for (const [position, statement] of statements.entries()) {
      const id = firstStatementOf(seq) + position;
      const { line, horizon, doubt, uses, writes, rereads, children } = statement;
      const lists = [uses, writes, rereads, children].map((list) => (list.length > 0 ? JSON.stringify(list) : null));
      this.sql.run("INSERT INTO statements VALUES (?, ?, ?, ?, ?, ?, ?, ?)", id, line, horizon, doubt, ...lists);
      for (const [name, role] of statement.bindings) {
        this.sql.run("INSERT INTO bindings VALUES (?, ?, ?, ?)", generationId, name, id, role);
      }
      for (const path of statement.unversioned) {
        this.sql.run("INSERT OR IGNORE INTO unversioned_writes VALUES (?, ?)", path, id);
      }
      for (const path of statement.skipped)
        this.sql.run("INSERT OR IGNORE INTO skipped_writes VALUES (?, ?)", path, id);
    }
  }

  setInputs(cellSeq: number, inputs: Input[]): void {
    this.dropInputs(cellSeq);
    this.addInputs(cellSeq, 0, inputs);
  }

  addInputs(cellSeq: number, firstPosition: number, inputs: Input[]): void {
    if (inputs.length === 0) return;
    const insert = "INSERT INTO inputs SELECT ?, ? + key, value ->> 'path', value FROM json_each(?)";
    this.sql.run(insert, cellSeq, firstPosition, JSON.stringify(inputs));
  }

  dropInputs(cellSeq: number, beforePosition = Number.MAX_SAFE_INTEGER): void {
    this.sql.run("DELETE FROM inputs WHERE cell_seq = ? AND position < ?", cellSeq, beforePosition);
  }

  /** Drops what the graph holds of some of a session's cells. */
  forget(sessionKey: string, cellSeqs: number[]): void {
    const isOfThem = `statement / ${STATEMENTS_PER_CELL} IN (SELECT value FROM json_each(?))`;
    const ofSession = "generation_id IN (SELECT generation_id FROM generations WHERE session_key = ?)";
    this.sql.run(`DELETE FROM bindings WHERE ${ofSession} AND ${isOfThem}`, sessionKey, JSON.stringify(cellSeqs));
    for (const table of ["unversioned_writes", "skipped_writes"]) {
      this.sql.run(`DELETE FROM ${table} WHERE ${isOfThem}`, JSON.stringify(cellSeqs));
    }
    for (const seq of cellSeqs) {
      this.sql.run("DELETE FROM statements WHERE statement BETWEEN ? AND ?", ...rangeOf(seq));
      this.dropInputs(seq);
    }
  }

  /** Undefined for a cell that never reached a kernel. */
  cell(cellId: string): GraphCell | undefined {
    return this.sql.get(`${CELLS} AND cell_id = ?`, cellId);
  }

  cellAt(seq: number): GraphCell | undefined {
    return this.sql.get(`${CELLS} AND seq = ?`, seq);
  }

  cellBefore(generationId: string, seq: number): GraphCell | undefined {
    return this.sql.get(`${CELLS} AND generation_id = ? AND seq < ? ORDER BY seq DESC LIMIT 1`, generationId, seq);
  }

  /** Oldest first. `from` and `until` are values of `seq`, and the second is left out. */
  cellsOf(generationId: string, { from = 0, until = Infinity, limit = -1 } = {}): GraphCell[] {
    const query = `${CELLS} AND generation_id = ? AND seq >= ? AND seq < ? ORDER BY seq LIMIT ?`;
    return this.sql.all(query, generationId, from, Math.min(until, Number.MAX_SAFE_INTEGER), limit);
  }

  generationsOf(childId: string): string[] {
    const query = "SELECT generation_id AS id FROM generations WHERE agent_id = ? ORDER BY seq";
    return this.sql.all<{ id: string }>(query, childId).map(({ id }) => id);
  }

  statements(cellSeq: number): StatementRow[] {
    const rows = this.sql.all<Omit<StatementRow, Lists> & Record<Lists, string | null>>(
      `SELECT statement AS id, line, horizon, doubt, uses, writes, rereads, children FROM statements
       WHERE statement BETWEEN ? AND ? ORDER BY statement`,
      ...rangeOf(cellSeq),
    );
    return rows.map((row) => ({
      ...row,
      uses: fromJson<string[] | null>(row.uses) ?? [],
      writes: fromJson<string[] | null>(row.writes) ?? [],
      rereads: fromJson<string[] | null>(row.rereads) ?? [],
      children: fromJson<ChildAnswer[] | null>(row.children) ?? [],
    }));
  }

  inputs(cellSeq: number): Input[] {
    // One value crosses from SQLite several times faster than thousands of rows.
    const row = this.sql.get<{ list: string | null }>(
      "SELECT group_concat(input) AS list FROM (SELECT input FROM inputs WHERE cell_seq = ? ORDER BY position)",
      cellSeq,
    );
    return fromJson(`[${row?.list ?? ""}]`);
  }

  /** Oldest first. */
  bindings(generationId: string, name: string): BindingRow[] {
    const query = "SELECT name, statement, role FROM bindings WHERE generation_id = ? AND name = ? ORDER BY statement";
    return this.sql.all(query, generationId, name);
  }

  boundNames(generationId: string): string[] {
    const query = "SELECT DISTINCT name FROM bindings WHERE generation_id = ?";
    return this.sql.all<{ name: string }>(query, generationId).map(({ name }) => name);
  }

  /** The last statement that deleted that path, or wrote it outside the workspace. */
  lastUnversionedWrite(path: string, before = Number.MAX_SAFE_INTEGER): number | undefined {
    const query = "SELECT max(statement) AS id FROM unversioned_writes WHERE path = ? AND statement < ?";
    return this.sql.get<{ id: number | null }>(query, path, before)?.id ?? undefined;
  }

  /** The statements that passed over a write to that path, oldest first. */
  skippedWrites(path: string): number[] {
    const query = "SELECT statement AS id FROM skipped_writes WHERE path = ? ORDER BY statement";
    return this.sql.all<{ id: number }>(query, path).map(({ id }) => id);
  }

  /** For each generation that read a path, the first cell that did. */
  readersOf(path: string): { generationId: string; seq: number }[] {
    return this.sql.all(
      `SELECT generation_id AS generationId, min(seq) AS seq FROM inputs JOIN cells ON seq = cell_seq
       WHERE path = ? GROUP BY generation_id`,
      path,
    );
  }

  /** The same for those that wrote it. A cell's reads of its own files are not among its inputs. */
  writersOf(path: string): { generationId: string; seq: number }[] {
    return this.sql.all(
      `SELECT cells.generation_id AS generationId, min(cells.seq) AS seq FROM versions JOIN cells USING (cell_id)
       WHERE path = ? GROUP BY cells.generation_id`,
      path,
    );
  }

  /** The generations that may have had values from this one: by a restore, by a share, or as a child's answer. */
  heirsOf(generationId: string): string[] {
    const rows = this.sql.all<{ id: string }>(
      `SELECT heir.generation_id AS id FROM generations AS source JOIN generations AS heir USING (session_key)
       WHERE source.generation_id = ?
         AND (heir.origin ->> 'generationId' = source.generation_id OR heir.agent_id = source.parent_agent_id)`,
      generationId,
    );
    return rows.map(({ id }) => id);
  }

  /** The paths of a cell's versions, and those that it wrote outside the workspace. */
  pathsWrittenBy(cellId: string): string[] {
    const rows = this.sql.all<{ path: string }>(
      `SELECT path FROM versions WHERE cell_id = @cellId
       UNION ALL SELECT value FROM traces, json_each(trace, '$.outside') WHERE cell_id = @cellId`,
      { cellId },
    );
    return rows.map(({ path }) => path);
  }
}

function rangeOf(cellSeq: number): [number, number] {
  return [firstStatementOf(cellSeq), firstStatementOf(cellSeq + 1) - 1];
}
