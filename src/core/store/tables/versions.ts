import { toRef, type ArtifactFilter, type ArtifactVersion } from "../../../protocol/artifact";
import type { ArtifactRef } from "../../../protocol/cell";
import type { Sql } from "../database/sql";

export interface VersionRow extends ArtifactVersion {
  seq: number;
  /** Of the file on disk when it was recorded. */
  signature: string | null;
  snapshotId: string | null;
}

export type NewVersion = Omit<VersionRow, "seq" | "version" | "createdAt">;

const COLUMNS = `seq, path, version, kind, sha256, bytes, content, signature, attribution, session_key AS sessionKey,
  agent_id AS agentId, cell_id AS cellId, generation_id AS generationId, snapshot_id AS snapshotId,
  created_at AS createdAt`;

export class VersionTable {
  constructor(private readonly sql: Sql) {}

  add(fields: NewVersion, createdAt = new Date().toISOString()): ArtifactRef {
    return this.sql.write(() => {
      const row = {
        ...fields,
        version: (this.latest(fields.path)?.version ?? 0) + 1,
        createdAt,
      };
      this.sql.run(
        `INSERT INTO versions (path, version, kind, sha256, bytes, content, signature, attribution, session_key,
           agent_id, cell_id, generation_id, snapshot_id, created_at)
         VALUES (@path, @version, @kind, @sha256, @bytes, @content, @signature, @attribution, @sessionKey,
           @agentId, @cellId, @generationId, @snapshotId, @createdAt)`,
        row,
      );
      return toRef(row);
    });
  }

  get(path: string, version: number): VersionRow | undefined {
    return this.#select("WHERE path = ? AND version = ?", path, version)[0];
  }

  latest(path: string): VersionRow | undefined {
    return this.#select("WHERE path = ? ORDER BY version DESC LIMIT 1", path)[0];
  }

  /** The last one that a cell wrote. */
  lastWritten(path: string): VersionRow | undefined {
    return this.#select("WHERE path = ? AND +cell_id IS NOT NULL ORDER BY version DESC LIMIT 1", path)[0];
  }

  /** The newest version with that content, up to the one whose `seq` is `horizon`. */
  matching(path: string, sha256: string, horizon = Number.MAX_SAFE_INTEGER): VersionRow | undefined {
    const clause = "WHERE path = ? AND sha256 = ? AND seq <= ? ORDER BY seq DESC LIMIT 1";
    return this.#select(clause, path, sha256, horizon)[0];
  }

  /** Newest first. */
  ofPath(path: string, { before = Number.MAX_SAFE_INTEGER, limit = -1 } = {}): VersionRow[] {
    return this.#select("WHERE path = ? AND version < ? ORDER BY version DESC LIMIT ?", path, before, limit);
  }

  madeBy(cellId: string, path: string): VersionRow | undefined {
    // The plus keeps SQLite from choosing the index of cells: one cell may have thousands of versions.
    return this.#select("WHERE path = ? AND +cell_id = ? ORDER BY version DESC LIMIT 1", path, cellId)[0];
  }

  ofCell(cellId: string): VersionRow[] {
    return this.#select("WHERE cell_id = ? ORDER BY seq", cellId);
  }

  firstSnapshotOf({ sessionKey, generationId }: { sessionKey: string; generationId: string }): string | undefined {
    const clause = "WHERE session_key = ? AND generation_id = ? AND snapshot_id IS NOT NULL ORDER BY seq LIMIT 1";
    return this.#select(clause, sessionKey, generationId)[0]?.snapshotId ?? undefined;
  }

  /** The paths of a cell's files, without its figures. */
  filesOf(cellId: string): string[] {
    const query = "SELECT path FROM versions WHERE cell_id = ? AND kind = 'file' ORDER BY seq";
    return this.sql.all<{ path: string }>(query, cellId).map(({ path }) => path);
  }

  /** Oldest first. */
  ofSession(sessionKey: string, agentId?: string): VersionRow[] {
    const clause = "WHERE session_key = ? AND agent_id IS coalesce(?, agent_id) ORDER BY seq";
    return this.#select(clause, sessionKey, agentId ?? null);
  }

  /** The last version of each path, in the order of paths. */
  newest({ sessionKey, kind, after = "", limit = -1 }: ArtifactFilter): VersionRow[] {
    const session = sessionKey === undefined ? "" : "session_key = @sessionKey AND";
    return this.#select(
      `WHERE seq IN (
         SELECT max(seq) FROM versions WHERE ${session} path > @after AND kind = coalesce(@kind, kind)
         GROUP BY path ORDER BY path LIMIT @limit
       ) ORDER BY path`,
      { sessionKey, kind: kind ?? null, after, limit },
    );
  }

  hasMorePathsThan(count: number, { sessionKey, kind, after = "" }: ArtifactFilter): boolean {
    if (this.lastSeq() <= count) return false;
    const session = sessionKey === undefined ? "" : "session_key = @sessionKey AND";
    const ofKind = kind === undefined ? "" : "kind = @kind AND";
    const query = `SELECT DISTINCT path FROM versions WHERE ${session} ${ofKind} path > @after LIMIT 1 OFFSET @count`;
    return this.sql.get(query, { sessionKey, kind, after, count }) !== undefined;
  }

  /** Those that were added after the one with this `seq`. */
  after(seq: number): VersionRow[] {
    return this.#select("WHERE seq > ? ORDER BY seq", seq);
  }

  /** The stored versions that were made by `until`, but for each file's newest `keep`. Oldest first. */
  old(until: string, keep: number): VersionRow[] {
    const newest = "SELECT max(version) FROM versions AS newer WHERE newer.path = versions.path";
    const clause = `WHERE content = 'stored' AND created_at <= ? AND version + ? <= (${newest}) ORDER BY seq`;
    return this.#select(clause, until, keep);
  }

  storedBytes(): number {
    const query =
      "SELECT total(bytes) AS bytes FROM (SELECT DISTINCT sha256, bytes FROM versions WHERE content = 'stored')";
    return this.sql.get<{ bytes: number }>(query)?.bytes ?? 0;
  }

  markStored(path: string, sha256: string): void {
    this.sql.run("UPDATE versions SET content = 'stored' WHERE path = ? AND sha256 = ?", path, sha256);
  }

  markAmbiguous({ seq }: VersionRow): void {
    this.sql.run("UPDATE versions SET attribution = 'ambiguous' WHERE seq = ?", seq);
  }

  lastSeq(): number {
    return this.sql.get<{ seq: number | null }>("SELECT max(seq) AS seq FROM versions")?.seq ?? 0;
  }

  #select(clause: string, ...parameters: unknown[]): VersionRow[] {
    return this.sql.all(`SELECT ${COLUMNS} FROM versions ${clause}`, ...parameters);
  }
}

export function toVersion({ seq, signature, snapshotId, ...version }: VersionRow): ArtifactVersion {
  return version;
}
