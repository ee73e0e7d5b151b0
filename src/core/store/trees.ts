// Pages of rows for trees. Each costs the same however many cells the workspace has.
import type { Generation } from "../../protocol/generation";
import type { AgentRow, CellRow, Page, PageRequest, SessionRow } from "../../protocol/tree-rows";
import type { Store } from "./store";

const PAGE = 200;

export class Trees {
  constructor(private readonly store: Store) {}

  /** The sessions that have had a kernel, most recently used first. */
  sessions({ cursor = "0", limit = PAGE }: PageRequest = {}): Page<SessionRow> {
    const rows = this.store.sql.all<SessionRow>(
      `SELECT key AS sessionKey, title, updated_at AS updatedAt FROM sessions
       WHERE EXISTS (SELECT 1 FROM generations WHERE session_key = key)
       UNION ALL SELECT session_key, 'From the project''s record', max(started_at)
       FROM received_generations JOIN generations USING (generation_id) GROUP BY session_key
       ORDER BY updatedAt DESC LIMIT ? OFFSET ?`,
      ...[limit + 1, Number(cursor)],
    );
    return pageOf(rows, limit, () => String(Number(cursor) + limit));
  }

  /** In the order of their first kernels. */
  agents(sessionKey: string, { cursor = "0", limit = PAGE }: PageRequest = {}): Page<AgentRow> {
    const rows = this.store.sql.all<Omit<AgentRow, "name" | "live"> & { open: number }>(
      `SELECT agent_id AS agentId, parent_agent_id AS parentAgentId, count(*) AS generations,
         count(*) - count(ended_at) AS open
       FROM generations WHERE session_key = ? GROUP BY agent_id ORDER BY min(seq) LIMIT ? OFFSET ?`,
      ...[sessionKey, limit + 1, Number(cursor)],
    );
    const named = rows.map(({ open, ...row }) => ({
      ...row,
      live: open > 0,
      name: this.store.children.get(row.agentId)?.name ?? null,
    }));
    return pageOf(named, limit, () => String(Number(cursor) + limit));
  }

  /** Newest first. */
  generations(sessionKey: string, agentId: string, { cursor, limit = PAGE }: PageRequest = {}): Page<Generation> {
    const found = this.store.sql.all<{ seq: number; id: string }>(
      `SELECT seq, generation_id AS id FROM generations WHERE session_key = ? AND agent_id = ? AND seq < ?
       ORDER BY seq DESC LIMIT ?`,
      ...[sessionKey, agentId, Number(cursor ?? Number.MAX_SAFE_INTEGER), limit + 1],
    );
    const { rows, next } = pageOf(found, limit, ({ seq }) => String(seq));
    return { rows: rows.flatMap(({ id }) => this.store.generations.get(id) ?? []), next };
  }

  /** Oldest first. */
  cells(generationId: string, { cursor = "0", limit = PAGE }: PageRequest = {}): Page<CellRow> {
    const rows = this.store.sql.all<CellRow & { seq: number }>(
      `SELECT seq, cell_id AS cellId, language, status, author, substr(code, 1, 2000) AS code, started_at AS startedAt,
         (SELECT count(*) FROM versions WHERE versions.cell_id = cells.cell_id) AS artifacts
       FROM cells WHERE generation_id = ? AND seq > ? ORDER BY seq LIMIT ?`,
      ...[generationId, Number(cursor), limit + 1],
    );
    const page = pageOf(rows, limit, ({ seq }) => String(seq));
    return { ...page, rows: page.rows.map(({ seq, ...row }) => row) };
  }
}

/** `found` has one row more than `limit` when there is another page. */
function pageOf<Row>(found: Row[], limit: number, cursorAfter: (last: Row) => string): Page<Row> {
  const rows = found.slice(0, limit);
  const last = rows.at(-1);
  return { rows, next: found.length > limit && last !== undefined ? cursorAfter(last) : null };
}
