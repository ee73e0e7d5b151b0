import type { ChildResult, ChildStatus } from "../../../protocol/agent";
import { storedUsage } from "../../../protocol/usage";
import { fromJson, toJson, type Sql } from "../database/sql";

export class ChildTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
  ) {}

  save(status: ChildStatus, result: ChildResult | null = null): void {
    this.sql.run(
      `INSERT INTO children VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET status = excluded.status, result = excluded.result, running_on = excluded.running_on`,
      ...[status.agentId, status.sessionKey, status.parentAgentId, toJson(status), toJson(result)],
      status.state === "ended" ? null : this.processId,
    );
  }

  get(agentId: string): ChildStatus | undefined {
    return this.#select("agent_id = ?", agentId)[0];
  }

  result(agentId: string): ChildResult | null {
    const row = this.sql.get<{ result: string | null }>("SELECT result FROM children WHERE agent_id = ?", agentId);
    return fromJson(row?.result ?? null);
  }

  /** Oldest first. */
  ofSession(sessionKey: string): ChildStatus[] {
    return this.#select("session_key = ?", sessionKey);
  }

  ofParent(sessionKey: string, parentAgentId: string): ChildStatus[] {
    return this.#select("session_key = ? AND parent_agent_id = ?", sessionKey, parentAgentId);
  }

  count(sessionKey: string): number {
    return this.sql.get<{ n: number }>("SELECT count(*) AS n FROM children WHERE session_key = ?", sessionKey)?.n ?? 0;
  }

  unfinishedOn(processId: string): ChildStatus[] {
    return this.#select("running_on = ?", processId);
  }

  #select(condition: string, ...parameters: unknown[]): ChildStatus[] {
    return this.sql
      .all<{ status: string }>(`SELECT status FROM children WHERE ${condition} ORDER BY rowid`, ...parameters)
      .map((row): ChildStatus => fromJson(row.status))
      .map((status) => ({ ...status, usage: storedUsage(status.usage) }));
  }
}
