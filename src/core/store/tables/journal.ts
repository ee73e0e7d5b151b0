import type { AgentKey } from "../../../protocol/agent";
import { fromJson, type Sql } from "../database/sql";

export interface JournalEntry {
  /** The cell that paid for it, and the place of the request among that cell's. */
  cellId: string;
  position: number;
  runId: string;
  identity: string;
  answer: unknown;
  tokens: number;
}

export type StoredAnswer = Pick<JournalEntry, "answer" | "tokens"> & { seq: number };

export class JournalTable {
  constructor(private readonly sql: Sql) {}

  add(agent: AgentKey, entry: JournalEntry): StoredAnswer {
    const row = this.sql.get(
      `INSERT INTO journal (session_key, agent_id, cell_id, run_id, identity, position, answer, tokens)
       VALUES (@sessionKey, @agentId, @cellId, @runId, @identity, @position, @answer, @tokens) RETURNING seq`,
      { ...agent, ...entry, answer: JSON.stringify(entry.answer) },
    ) as Pick<StoredAnswer, "seq">;
    return { ...row, answer: entry.answer, tokens: entry.tokens };
  }

  /** The answers to a request that ended cells have left, in the order asked. */
  left(agent: AgentKey, identity: string): StoredAnswer[] {
    return this.sql
      .all<{ seq: number; answer: string; tokens: number }>(
        `SELECT journal.seq, answer, tokens FROM journal JOIN cells USING (cell_id)
         WHERE journal.session_key = @sessionKey AND journal.agent_id = @agentId AND identity = @identity
           AND running_on IS NULL
         ORDER BY cells.seq, position`,
        { ...agent, identity },
      )
      .map((row) => ({ ...row, answer: fromJson(row.answer) }));
  }

  /** Keeps an answer from lapsing with the run that is using it. */
  renew(seq: number, runId: string): void {
    this.sql.run("UPDATE journal SET run_id = ? WHERE seq = ?", runId, seq);
  }

  /** Removes the answers that a cell paid for to one request, and those with the given numbers. */
  retire(agent: AgentKey, identity: string, cellId: string, seqs: number[]): void {
    this.sql.run(
      `DELETE FROM journal WHERE session_key = @sessionKey AND agent_id = @agentId AND identity = @identity
         AND (cell_id = @cellId OR seq IN (SELECT value FROM json_each(@seqs)))`,
      { ...agent, identity, cellId, seqs: JSON.stringify(seqs) },
    );
  }

  /** Removes what all runs but this one have left, except for cells that are still running. */
  lapse(agent: AgentKey, runId: string | null): void {
    this.sql.run(
      `DELETE FROM journal WHERE session_key = @sessionKey AND agent_id = @agentId AND run_id IS NOT @runId
         AND cell_id NOT IN (SELECT cell_id FROM cells WHERE running_on IS NOT NULL)`,
      { ...agent, runId },
    );
  }
}
