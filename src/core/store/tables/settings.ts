import { fromJson, type Sql } from "../database/sql";

/** Small JSON values by key: the workspace's choice of environment, what is known of a model, cached activations. */
export class SettingTable {
  constructor(private readonly sql: Sql) {}

  get(key: string): unknown {
    const row = this.sql.get<{ value: string }>("SELECT value FROM settings WHERE key = ?", key);
    return row && fromJson(row.value);
  }

  set(key: string, value: unknown): void {
    if (value === undefined) this.sql.run("DELETE FROM settings WHERE key = ?", key);
    else this.sql.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, JSON.stringify(value));
  }
}
