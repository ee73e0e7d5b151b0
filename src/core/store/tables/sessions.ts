import type { SessionSummary } from "../../../protocol/conversation";
import type { Selection } from "../../../protocol/environment";
import type { ModelSelector } from "../../../protocol/model";
import { addUsage, NO_USAGE, storedUsage, type Usage } from "../../../protocol/usage";
import { fromJson, toJson, type Sql } from "../database/sql";

export interface SessionRecord extends SessionSummary, Choices {
  usage: Usage;
}

interface Choices {
  metadata: Record<string, unknown>;
  /** The session's own choice of environments, where it made one. */
  selection: Selection | null;
  /** Likewise of a model. */
  model: ModelSelector | null;
}

type JsonColumn = keyof Choices | "usage";
type Row = Omit<SessionRecord, JsonColumn> & Record<JsonColumn, string | null>;

const SUMMARY = "key, title, created_at AS createdAt, updated_at AS updatedAt";

export class SessionTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
  ) {}

  /** Creates the session unless it exists, and marks it as just used. */
  touch(key: string): void {
    const now = new Date().toISOString();
    if (this.sql.run("UPDATE sessions SET updated_at = ? WHERE key = ?", now, key) > 0) return;
    this.sql.run(
      `INSERT OR IGNORE INTO sessions (key, title, metadata, usage, created_at, updated_at)
       VALUES (?, '', '{}', ?, ?, ?)`,
      ...[key, toJson(NO_USAGE), now, now],
    );
  }

  get(key: string): SessionRecord | undefined {
    const row = this.sql.get<Row>(
      `SELECT ${SUMMARY}, metadata, selection, model, usage FROM sessions WHERE key = ?`,
      key,
    );
    if (!row) return undefined;
    return {
      ...row,
      metadata: fromJson(row.metadata),
      selection: fromJson(row.selection),
      model: fromJson(row.model),
      usage: storedUsage(fromJson(row.usage)),
    };
  }

  /** Most recently used first. */
  list(): SessionSummary[] {
    return this.sql.all(`SELECT ${SUMMARY} FROM sessions ORDER BY updated_at DESC, rowid DESC`);
  }

  withChildren(): SessionSummary[] {
    return this.sql.all(
      `SELECT ${SUMMARY} FROM sessions WHERE EXISTS (SELECT 1 FROM children WHERE session_key = key)
       ORDER BY updated_at DESC, rowid DESC`,
    );
  }

  choose<Column extends keyof Choices>(key: string, column: Column, value: Choices[Column]): void {
    this.sql.run(`UPDATE sessions SET ${column} = ? WHERE key = ?`, toJson(value), key);
  }

  rename(key: string, title: string): void {
    this.sql.run("UPDATE sessions SET title = ? WHERE key = ?", title, key);
  }

  /** False when it has a title already. */
  nameIfUntitled(key: string, title: string): boolean {
    return this.sql.run("UPDATE sessions SET title = ? WHERE key = ? AND title = ''", title, key) > 0;
  }

  setTimes(key: string, createdAt: string, updatedAt: string): void {
    this.sql.run("UPDATE sessions SET created_at = ?, updated_at = ? WHERE key = ?", createdAt, updatedAt, key);
  }

  /** Returns the new total. */
  spend(key: string, usage: Usage): Usage {
    return this.sql.write(() => {
      const total = addUsage(this.get(key)?.usage ?? NO_USAGE, usage);
      this.sql.run("UPDATE sessions SET usage = ? WHERE key = ?", toJson(total), key);
      return total;
    });
  }

  /** Marks a run as in progress in this process. False while another process has one. */
  claim(key: string): boolean {
    const claim = "UPDATE sessions SET running_on = @host WHERE key = @key AND coalesce(running_on, @host) = @host";
    return this.sql.run(claim, { host: this.processId, key }) > 0;
  }

  release(key: string): void {
    this.sql.run("UPDATE sessions SET running_on = NULL WHERE key = ?", key);
  }

  runningOn(processId: string): string[] {
    return this.sql
      .all<{ key: string }>("SELECT key FROM sessions WHERE running_on = ?", processId)
      .map((row) => row.key);
  }

  /** Removes its transcripts, children and journal, and keeps its title and choices. */
  empty(key: string): void {
    for (const table of ["transcript", "summaries", "children", "journal"]) {
      this.sql.run(`DELETE FROM ${table} WHERE session_key = ?`, key);
    }
  }

  /** Takes its transcripts, children and journal with it. */
  delete(key: string): boolean {
    return this.sql.run("DELETE FROM sessions WHERE key = ?", key) > 0;
  }
}
