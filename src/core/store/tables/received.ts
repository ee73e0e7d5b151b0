import { createHash } from "node:crypto";
import type { Sql } from "../database/sql";
import type { GraphTable } from "./graph";

/** What came with a record, and which of its code the user has agreed to. */
export class ReceivedTable {
  constructor(
    private readonly sql: Sql,
    private readonly graph: GraphTable,
  ) {}

  /** By cell. */
  digests(): Map<string, string> {
    const rows = this.sql.all<{ id: string; digest: string }>("SELECT cell_id AS id, digest FROM received_cells");
    return new Map(rows.map(({ id, digest }) => [id, digest]));
  }

  hasCell(cellId: string): boolean {
    return this.sql.get("SELECT 1 FROM received_cells WHERE cell_id = ?", cellId) !== undefined;
  }

  /** Marks a cell that has just been saved, and moves it to that place among the cells. */
  addCell(cellId: string, digest: string, seq: number): void {
    this.sql.run("UPDATE cells SET seq = ? WHERE cell_id = ?", seq, cellId);
    this.sql.run("INSERT INTO received_cells VALUES (?, ?)", cellId, digest);
  }

  /** The `seq` of the cell before that one, or 0. */
  seqBefore(seq: number): number {
    return this.sql.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM cells WHERE seq < ?", seq)?.seq ?? 0;
  }

  removeCells(cellIds: string[]): void {
    const among = "cell_id IN (SELECT value FROM json_each(?))";
    const ids = JSON.stringify(cellIds);
    for (const table of ["versions", "traces"]) this.sql.run(`DELETE FROM ${table} WHERE ${among}`, ids);
    const remove = `DELETE FROM cells WHERE ${among} RETURNING seq, session_key AS session`;
    const gone = this.sql.all<{ seq: number; session: string }>(remove, ids);
    for (const [session, cells] of Map.groupBy(gone, (cell) => cell.session)) {
      this.graph.forget(
        session,
        cells.map(({ seq }) => seq),
      );
    }
  }

  /** The cells that ran here, and made a version or repeat another cell. */
  ownResults(): string[] {
    const query = `SELECT cell_id AS id FROM cells WHERE cell_id NOT IN (SELECT cell_id FROM received_cells)
      AND (repeats IS NOT NULL OR cell_id IN (SELECT cell_id FROM versions))`;
    return this.sql.all<{ id: string }>(query).map(({ id }) => id);
  }

  addGeneration(generationId: string, snapshotId: string): void {
    this.sql.run("INSERT OR REPLACE INTO received_generations VALUES (?, ?)", generationId, snapshotId);
  }

  /** Undefined for a generation that ran here. */
  snapshotOf(generationId: string): string | undefined {
    const query = "SELECT snapshot_id AS id FROM received_generations WHERE generation_id = ?";
    return this.sql.get<{ id: string }>(query, generationId)?.id;
  }

  removeIdleGenerations(): void {
    this.sql.run(`DELETE FROM generations WHERE generation_id IN (SELECT generation_id FROM received_generations)
      AND NOT EXISTS (SELECT 1 FROM cells WHERE cells.generation_id = generations.generation_id)`);
  }

  isAgreed(code: string): boolean {
    return this.sql.get("SELECT 1 FROM agreed_code WHERE sha256 = ?", hashOf(code)) !== undefined;
  }

  agree(code: string): void {
    this.sql.run("INSERT OR IGNORE INTO agreed_code VALUES (?)", hashOf(code));
  }
}

function hashOf(code: string): string {
  return createHash("sha256").update(code).digest("hex");
}
