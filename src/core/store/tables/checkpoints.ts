import type { Generation } from "../../../protocol/generation";
import type { Sql } from "../database/sql";

export type CheckpointOwner = Pick<Generation, "sessionKey" | "agentId" | "language">;

const OWNER = "session_key = ? AND agent_id = ? AND language = ?";

export interface CheckpointRow {
  /** JSON. */
  manifest: string;
  signature: string;
}

export class CheckpointTable {
  constructor(private readonly sql: Sql) {}

  has(owner: CheckpointOwner): boolean {
    return this.sql.get(`SELECT 1 FROM checkpoints WHERE ${OWNER}`, ...columns(owner)) !== undefined;
  }

  /** Newest first. */
  of(owner: CheckpointOwner): CheckpointRow[] {
    return this.sql.all(
      `SELECT manifest, signature FROM checkpoints WHERE ${OWNER} ORDER BY seq DESC`,
      ...columns(owner),
    );
  }

  /** Takes them oldest first. Does nothing if the session has been deleted meanwhile. */
  replace(owner: CheckpointOwner, rows: CheckpointRow[]): void {
    this.sql.write(() => {
      this.sql.run(`DELETE FROM checkpoints WHERE ${OWNER}`, ...columns(owner));
      for (const { manifest, signature } of rows) {
        this.sql.run(
          "INSERT INTO checkpoints SELECT NULL, ?, ?, ?, ?, ? FROM sessions WHERE key = ?",
          ...[...columns(owner), manifest, signature, owner.sessionKey],
        );
      }
    });
  }

  deleteSession(sessionKey: string): void {
    this.sql.run("DELETE FROM checkpoints WHERE session_key = ?", sessionKey);
  }
}

function columns({ sessionKey, agentId, language }: CheckpointOwner): string[] {
  return [sessionKey, agentId, language];
}
