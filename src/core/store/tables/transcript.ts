import type { AgentKey } from "../../../protocol/agent";
import type { Entry } from "../../../protocol/conversation";
import type { Message } from "../../../protocol/message";
import { fromJson, toJson, type Sql } from "../database/sql";

type WithoutId<E> = E extends unknown ? Omit<E, "id"> : never;

/** How a row is shown. A cell is looked up by the row's entry id. */
export type View = WithoutId<Exclude<Entry, { type: "cell" }>> | { type: "cell" } | Briefing;

/** What a model was told beside the conversation. It is kept so that it can be sent again unchanged, and is never shown. */
export type Briefing = {
  type: "briefing";
  sections: Record<string, string>;
  /** The words in which the model heard the news, within the conversation. */
  text?: string;
  /** What rested on changed data, where the text tells of that. */
  outdated?: string;
} &
  /** The system prompt, by the titles of its sections, and the tools. */
  (
    | { kind: "opening"; tools: { name: string; description: string; parameters: Record<string, unknown> }[] }
    /** The sections that have changed since. */
    | { kind: "news"; text: string }
  );

export interface BriefingRow {
  seq: number;
  /** The latest reply or notice before it. Every request ends in one, so no later message had been sent. */
  sentThroughSeq: number;
  briefing: Briefing;
}

export interface TranscriptRow {
  seq: number;
  entryId: string;
  message: Message | null;
  view: View | null;
}

export interface MessageRow {
  seq: number;
  message: Message;
}

export interface Summary {
  throughSeq: number;
  text: string;
}

const IS_BRIEFING = "message IS NULL AND view ->> 'type' = 'briefing'";
const OF_AGENT = "session_key = @sessionKey AND agent_id = @agentId";

export class TranscriptTable {
  constructor(private readonly sql: Sql) {}

  append({ sessionKey, agentId }: AgentKey, row: Omit<TranscriptRow, "seq">): void {
    this.sql.run(
      "INSERT INTO transcript (entry_id, session_key, agent_id, message, view) VALUES (?, ?, ?, ?, ?)",
      ...[row.entryId, sessionKey, agentId, toJson(row.message), toJson(row.view)],
    );
  }

  rows(agent: AgentKey): TranscriptRow[] {
    return this.sql
      .all<{ seq: number; entryId: string; message: string | null; view: string | null }>(
        `SELECT seq, entry_id AS entryId, message, view FROM transcript WHERE ${OF_AGENT} ORDER BY seq`,
        agent,
      )
      .map((row) => ({ ...row, message: fromJson(row.message), view: fromJson(row.view) }));
  }

  messages(agent: AgentKey, afterSeq = 0, throughSeq = Number.MAX_SAFE_INTEGER): MessageRow[] {
    return this.sql
      .all<{ seq: number; message: string }>(
        `SELECT seq, message FROM transcript
         WHERE ${OF_AGENT} AND seq > @afterSeq AND seq <= @throughSeq AND message IS NOT NULL ORDER BY seq`,
        { ...agent, afterSeq, throughSeq },
      )
      .map(({ seq, message }) => ({ seq, message: fromJson(message) }));
  }

  /** The newest message that is not among the latest `count`. */
  seqBeforeLatest(agent: AgentKey, count: number): number | undefined {
    return this.sql.get<{ seq: number }>(
      `SELECT seq FROM transcript WHERE ${OF_AGENT} AND message IS NOT NULL ORDER BY seq DESC LIMIT 1 OFFSET @count`,
      { ...agent, count },
    )?.seq;
  }

  hasEntry({ sessionKey, agentId }: AgentKey, entryId: string): boolean {
    const query = "SELECT 1 FROM transcript WHERE session_key = ? AND agent_id = ? AND entry_id = ?";
    return this.sql.get(query, sessionKey, agentId, entryId) !== undefined;
  }

  hasCells(agent: AgentKey): boolean {
    return this.sql.get(`SELECT 1 FROM transcript WHERE ${OF_AGENT} AND view ->> 'type' = 'cell'`, agent) !== undefined;
  }

  remove(agent: AgentKey, fromSeq: number, throughSeq = Number.MAX_SAFE_INTEGER): void {
    const range = { ...agent, fromSeq, throughSeq };
    this.sql.run(`DELETE FROM transcript WHERE ${OF_AGENT} AND seq BETWEEN @fromSeq AND @throughSeq`, range);
  }

  briefings(agent: AgentKey): BriefingRow[] {
    const sent = `SELECT seq FROM transcript WHERE ${OF_AGENT} AND seq < own.seq
      AND (message IS NULL OR message ->> 'role' = 'assistant') ORDER BY seq DESC LIMIT 1`;
    return this.sql
      .all<{ seq: number; sentThroughSeq: number; view: string }>(
        `SELECT seq, view, coalesce((${sent}), 0) AS sentThroughSeq
         FROM transcript AS own WHERE ${OF_AGENT} AND ${IS_BRIEFING} ORDER BY seq`,
        agent,
      )
      .map(({ view, ...row }) => ({ ...row, briefing: fromJson(view) }));
  }

  removeBriefings(agent: AgentKey): void {
    this.sql.run(`DELETE FROM transcript WHERE ${OF_AGENT} AND ${IS_BRIEFING}`, agent);
  }

  summary(agent: AgentKey): Summary | undefined {
    return this.sql.get(`SELECT through_seq AS throughSeq, text FROM summaries WHERE ${OF_AGENT}`, agent);
  }

  /** The model's history starts afresh here, and so does its briefing. */
  setSummary(agent: AgentKey, summary: Summary | null): void {
    this.removeBriefings(agent);
    if (!summary) this.sql.run(`DELETE FROM summaries WHERE ${OF_AGENT}`, agent);
    else {
      const insert = "INSERT OR REPLACE INTO summaries VALUES (@agentId, @sessionKey, @throughSeq, @text)";
      this.sql.run(insert, { ...agent, ...summary });
    }
  }
}
