import type { Sql } from "../database/sql";
import type { GraphTable } from "./graph";
import type { VersionRow } from "./versions";

/** Deletes across the provenance tables. A list of hashes names the contents that were let go of. */
export class Retention {
  constructor(
    private readonly sql: Sql,
    private readonly graph: GraphTable,
  ) {}

  /** Marks a version as freed, and returns the cells whose Undo would have brought it back. */
  freeVersion({ seq, path, sha256 }: VersionRow): string[] {
    this.sql.run("UPDATE versions SET content = 'freed' WHERE seq = ?", seq);
    const remove = `DELETE FROM originals WHERE path = @path AND sha256 = @sha256
      AND NOT EXISTS (SELECT 1 FROM versions WHERE path = @path AND sha256 = @sha256 AND content = 'stored')
      RETURNING cell_id AS cellId`;
    return this.sql.all<{ cellId: string }>(remove, { path, sha256 }).map(({ cellId }) => cellId);
  }

  deleteOriginals(until: string): { cellId: string; path: string; sha256: string }[] {
    return this.sql.all("DELETE FROM originals WHERE created_at <= ? RETURNING cell_id AS cellId, path, sha256", until);
  }

  deleteFigures(sessionKey: string): string[] {
    return this.#hashes("DELETE FROM versions WHERE session_key = ? AND kind = 'figure' RETURNING sha256", sessionKey);
  }

  /** Deletes a session's other cells, and the generations that are left with none. */
  keepOnlyCells(sessionKey: string, cellIds: string[]): string[] {
    const others = `cell_id IN (
      SELECT cell_id FROM cells WHERE session_key = ? AND cell_id NOT IN (SELECT value FROM json_each(?)))`;
    const parameters = [sessionKey, JSON.stringify(cellIds)];
    const released = [
      ...this.#hashes(`DELETE FROM traces WHERE ${others} RETURNING context AS sha256`, ...parameters),
      ...this.#hashes(`DELETE FROM originals WHERE ${others} RETURNING sha256`, ...parameters),
    ];
    const gone = this.sql.all<{ seq: number }>(`DELETE FROM cells WHERE ${others} RETURNING seq`, ...parameters);
    this.graph.forget(
      sessionKey,
      gone.map(({ seq }) => seq),
    );
    // A replay needs a cell's code, and not what it printed.
    this.sql.run(
      "UPDATE cells SET outcome = json_set(outcome, '$.outputs', json('[]')) WHERE session_key = ?",
      sessionKey,
    );
    this.sql.run(
      `DELETE FROM generations WHERE session_key = ?
       AND NOT EXISTS (SELECT 1 FROM cells WHERE cells.generation_id = generations.generation_id)`,
      sessionKey,
    );
    return released;
  }

  /** The contents that some row still names. */
  inUse(): string[] {
    return this.#hashes(
      `SELECT sha256 FROM versions WHERE content = 'stored'
       UNION SELECT sha256 FROM originals UNION SELECT context FROM traces`,
    );
  }

  #hashes(source: string, ...parameters: unknown[]): string[] {
    return this.sql.all<{ sha256: string | null }>(source, ...parameters).flatMap(({ sha256 }) => sha256 ?? []);
  }
}
