import { createHash } from "node:crypto";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import { fromJson, type Sql } from "../database/sql";

export class SnapshotTable {
  /** Most cells have the very snapshot of the one before. */
  readonly #encoded = new WeakMap<EnvironmentSnapshot, { id: string; content: string }>();

  constructor(private readonly sql: Sql) {}

  /** Returns its id. Equal snapshots share one row. */
  add(snapshot: EnvironmentSnapshot): string {
    const { id, content } = this.#encoded.get(snapshot) ?? encode(snapshot);
    this.#encoded.set(snapshot, { id, content });
    this.sql.run("INSERT OR IGNORE INTO snapshots VALUES (?, ?)", id, content);
    return id;
  }

  get(id: string | null): EnvironmentSnapshot {
    const row = this.sql.get<{ content: string }>("SELECT content FROM snapshots WHERE snapshot_id = ?", id);
    return row ? fromJson(row.content) : UNKNOWN;
  }
}

function encode(snapshot: EnvironmentSnapshot): { id: string; content: string } {
  const content = JSON.stringify(snapshot);
  return { id: createHash("sha256").update(content).digest("hex").slice(0, 32), content };
}

const UNKNOWN: EnvironmentSnapshot = {
  interpreter: "",
  environmentName: "unknown",
  environmentRoot: "",
  runtime: "unknown",
  version: "",
  packages: {},
  condaPackages: {},
  platform: null,
  gitCommit: null,
};
