import type { Sql } from "../database/sql";

export interface HistoryEntry {
  cursor: number;
  timestamp: string;
  sessionKey: string | null;
  content: string;
}

const COLUMNS = "cursor, timestamp, session_key AS sessionKey, content";

/** The memory history: notes, summaries, and messages that have left their session. */
export class HistoryTable {
  constructor(private readonly sql: Sql) {}

  /** Returns the entry's cursor. */
  append(content: string, sessionKey: string | null): number {
    const row = this.sql.get<Pick<HistoryEntry, "cursor">>(
      "INSERT INTO history (timestamp, session_key, content) VALUES (?, ?, ?) RETURNING cursor",
      ...[new Date().toISOString(), sessionKey, content],
    );
    return (row as HistoryEntry).cursor;
  }

  list(sessionKey?: string): HistoryEntry[] {
    if (sessionKey === undefined) return this.sql.all(`SELECT ${COLUMNS} FROM history ORDER BY cursor`);
    return this.sql.all(`SELECT ${COLUMNS} FROM history WHERE session_key = ? ORDER BY cursor`, sessionKey);
  }

  deleteSession(sessionKey: string): void {
    this.sql.run("DELETE FROM history WHERE session_key = ?", sessionKey);
  }
}
