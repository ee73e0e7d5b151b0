import { randomUUID } from "node:crypto";
import type { Environment, Language } from "../../../protocol/environment";
import type { EndedReason, Generation, GenerationOrigin } from "../../../protocol/generation";
import { fromJson, toJson, type Sql } from "../database/sql";

export type GenerationStart = Pick<
  Generation,
  "sessionKey" | "agentId" | "parentAgentId" | "language" | "role" | "environment" | "requested" | "placement"
> &
  Partial<Pick<Generation, "seed">>;

type Row = Omit<Generation, JsonColumn> & Record<JsonColumn, string | null>;
type JsonColumn = "environment" | "requested" | "placement" | "origin";

const COLUMNS = `generation_id AS generationId, session_key AS sessionKey, agent_id AS agentId,
  parent_agent_id AS parentAgentId, language, role, ordinal, environment, requested, placement, origin, seed,
  started_at AS startedAt, ended_at AS endedAt, ended_reason AS endedReason, ended_detail AS endedDetail`;

export class GenerationTable {
  constructor(
    private readonly sql: Sql,
    private readonly processId: string,
  ) {}

  open(start: GenerationStart, generationId: string = randomUUID(), startedAt = new Date().toISOString()): Generation {
    const row = this.sql.get<Row>(
      `INSERT INTO generations (generation_id, session_key, agent_id, parent_agent_id, language, role, ordinal,
         environment, requested, placement, seed, host_id, started_at)
       SELECT @generationId, @sessionKey, @agentId, @parentAgentId, @language, @role, coalesce(max(ordinal), 0) + 1,
         @environment, @requested, @placement, @seed, @processId, @startedAt
       FROM generations WHERE session_key = @sessionKey AND agent_id = @agentId AND language = @language
       RETURNING ${COLUMNS}`,
      {
        ...start,
        generationId,
        environment: toJson(start.environment),
        // An activated environment is one too, and its variables must never be stored.
        requested: toJson({ ...start.requested, variables: undefined, warnings: undefined }),
        placement: toJson(start.placement),
        seed: start.seed ?? null,
        processId: this.processId,
        startedAt,
      },
    );
    return toGeneration(row as Row);
  }

  /** One that ran under another store. It takes the next ordinal here. */
  add({ origin, ordinal, endedAt, endedReason, endedDetail, ...start }: Generation): void {
    const { generationId } = this.open(start, start.generationId, start.startedAt);
    if (origin) this.setOrigin(generationId, origin);
    this.close(generationId, endedReason ?? "closed", endedDetail, endedAt ?? start.startedAt);
  }

  /** The first reason given stands. */
  close(
    generationId: string,
    reason: EndedReason,
    detail: string | null = null,
    at = new Date().toISOString(),
  ): Generation | undefined {
    this.sql.run(
      `UPDATE generations SET ended_at = ?, ended_reason = ?, ended_detail = ?
       WHERE generation_id = ? AND ended_at IS NULL`,
      ...[at, reason, detail, generationId],
    );
    return this.get(generationId);
  }

  abandon(processId: string): void {
    this.sql.run(
      "UPDATE generations SET ended_at = ?, ended_reason = 'abandoned' WHERE host_id = ? AND ended_at IS NULL",
      ...[new Date().toISOString(), processId],
    );
  }

  setOrigin(generationId: string, origin: GenerationOrigin): void {
    this.sql.run("UPDATE generations SET origin = ? WHERE generation_id = ?", toJson(origin), generationId);
  }

  get(generationId: string): Generation | undefined {
    return this.#select("WHERE generation_id = ?", generationId)[0];
  }

  /** Oldest first. */
  list({ sessionKey, agentId }: { sessionKey?: string; agentId?: string } = {}): Generation[] {
    if (sessionKey === undefined) return this.#select("ORDER BY seq");
    if (agentId === undefined) return this.#select("WHERE session_key = ? ORDER BY seq", sessionKey);
    return this.#select("WHERE session_key = ? AND agent_id = ? ORDER BY seq", sessionKey, agentId);
  }

  latestForeground(sessionKey: string, agentId: string, language: Language): Generation | undefined {
    return this.#select(
      "WHERE session_key = ? AND agent_id = ? AND language = ? AND role = 'foreground' ORDER BY seq DESC LIMIT 1",
      ...[sessionKey, agentId, language],
    )[0];
  }

  /** The environments that have written artifacts on this machine, the latest first. */
  environmentsOfArtifacts(): Environment[] {
    const rows = this.sql.all<{ requested: string }>(
      `SELECT requested FROM versions JOIN generations USING (generation_id)
       WHERE generation_id NOT IN (SELECT generation_id FROM received_generations)
       GROUP BY requested ORDER BY max(versions.seq) DESC`,
    );
    return rows.map(({ requested }) => fromJson(requested));
  }

  #select(clause: string, ...parameters: unknown[]): Generation[] {
    return this.sql.all<Row>(`SELECT ${COLUMNS} FROM generations ${clause}`, ...parameters).map(toGeneration);
  }
}

function toGeneration(row: Row): Generation {
  return {
    ...row,
    environment: fromJson(row.environment),
    requested: fromJson(row.requested),
    placement: fromJson(row.placement),
    origin: fromJson(row.origin),
  };
}
