import type { Sql } from "../database/sql";

/** A user's file as it was before a cell overwrote or deleted it. */
export interface Original {
  path: string;
  sha256: string;
  mode: number;
}

export class OriginalTable {
  constructor(private readonly sql: Sql) {}

  add(cellId: string, { path, sha256, mode }: Original): void {
    const now = new Date().toISOString();
    this.sql.run("INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?)", cellId, path, sha256, mode, now);
  }

  /** Whether a cell once replaced this content of the user's file. */
  has(path: string, sha256: string): boolean {
    return this.sql.get("SELECT 1 FROM originals WHERE path = ? AND sha256 = ?", path, sha256) !== undefined;
  }

  /** Those of a session's cells that are no version. */
  unversioned(sessionKey: string): Original[] {
    return this.sql.all(
      `SELECT path, sha256, mode FROM originals JOIN cells USING (cell_id)
       WHERE session_key = ?
         AND NOT EXISTS (SELECT 1 FROM versions WHERE versions.path = originals.path AND versions.sha256 = originals.sha256)
       ORDER BY cells.seq`,
      sessionKey,
    );
  }

  ofCell(cellId: string): Original[] {
    return this.sql.all("SELECT path, sha256, mode FROM originals WHERE cell_id = ? ORDER BY path", cellId);
  }
}
