import { randomUUID } from "node:crypto";
import { cellMessage } from "../../base/cell-report";
import type { AgentKey } from "../../protocol/agent";
import type { Cell } from "../../protocol/cell";
import type { Entry, NoticeAction, NoticeLevel } from "../../protocol/conversation";
import type { AgentEvent, Emit } from "../../protocol/events";
import type { Message } from "../../protocol/message";
import type { ModelMessage } from "../../protocol/model";
import type { Frontend } from "../execution/frontend";
import type { Store } from "../store/store";
import type { Briefing, MessageRow, Summary, View } from "../store/tables/transcript";
import { entryOf } from "./entries";
import { noteMessage, toModelHistory, withNews } from "./model-history";

/** A session keeps this many messages. Older ones are archived when a run ends. */
export const LIVE_MESSAGES = 2_000;

export interface Addition {
  /** The id of the entry that was shown while this was in flight. */
  entryId?: string;
  message?: Message;
  view?: View;
}

/** One agent's conversation: what is committed, and what is still in flight. */
export class Transcript implements Frontend {
  readonly #inFlight = new Map<string, Entry>();
  readonly #warned: string[] = [];
  #activity: string | null = null;

  constructor(
    readonly key: AgentKey,
    private readonly store: Store,
    private readonly emit: Emit,
  ) {}

  get activity(): string | null {
    return this.#activity;
  }

  /** All that `warn` has told, oldest first. */
  get warnings(): string[] {
    return [...this.#warned];
  }

  tell(event: AgentEvent): void {
    this.emit({ ...event, ...this.key });
  }

  setActivity(text: string | null): void {
    if (text !== this.#activity) this.tell({ type: "activity", text: (this.#activity = text) });
  }

  /** Shows work in flight. Its owner may go on changing the entry, as long as it tells the same in events. */
  show(entry: Entry): void {
    this.#inFlight.set(entry.id, entry);
    this.tell({ type: "entry", entry: copyOf(entry) });
  }

  /** Shows the last state of an entry whose row is already stored. */
  settle(entry: Entry): void {
    this.#inFlight.delete(entry.id);
    this.tell({ type: "entry", entry });
  }

  withdraw(entryId: string): void {
    if (this.#inFlight.delete(entryId)) this.tell({ type: "entry.removed", entryId });
  }

  /** Commits a row together with whatever `alongside` writes, and only then shows it. */
  append({ entryId = randomUUID(), message, view }: Addition, alongside?: () => void): void {
    const row = {
      entryId,
      message: message ? { ...message, timestamp: message.timestamp ?? new Date().toISOString() } : null,
      view: view ?? null,
    };
    this.store.write(() => {
      this.store.sessions.touch(this.key.sessionKey);
      this.store.transcript.append(this.key, row);
      alongside?.();
    });
    const shown = this.#inFlight.get(entryId);
    const entry = shown?.type === "cell" ? shown : entryOf(row, this.store.cells);
    if (entry) this.settle(entry);
    else this.withdraw(entryId);
  }

  /** Commits an ended cell, which `save` writes, with the message that tells the model of it. */
  appendCell(cell: Cell, toolCallId: string | undefined, save: () => void): void {
    try {
      this.append({ entryId: cell.cellId, message: cellMessage(cell, toolCallId), view: { type: "cell" } }, save);
    } catch (error) {
      this.withdraw(cell.cellId);
      throw error;
    }
  }

  /** Tells the model something, in Assay's voice. */
  note(text: string): void {
    this.append({ message: noteMessage(text) });
  }

  /** Tells the user something. */
  notice(level: NoticeLevel, text: string, action?: NoticeAction): void {
    this.append({ view: { type: "notice", level, text, action } });
  }

  /** Tells both. */
  announce(level: NoticeLevel, text: string): void {
    this.append({ message: noteMessage(text), view: { type: "notice", level, text } });
  }

  /** A notice that is shown even if it cannot be stored, since that may be the very fault that it tells of. */
  alert(level: NoticeLevel, text: string, action?: NoticeAction): void {
    try {
      this.notice(level, text, action);
    } catch {
      this.tell({ type: "entry", entry: { id: randomUUID(), type: "notice", level, text, action } });
    }
  }

  /** Tells the user of a lasting fault, once. */
  warn(text: string): void {
    if (!this.#warned.includes(text)) this.warnAgain(text);
  }

  /** Warns the user, and the program that started the run, also of what an earlier run has met. */
  warnAgain(text: string, action?: NoticeAction): void {
    this.notice("warning", text, action);
    this.#warned.push(text);
  }

  hasCells(): boolean {
    return this.store.transcript.hasCells(this.key);
  }

  entries(): Entry[] {
    const stored = this.store.transcript.rows(this.key).flatMap((row) => entryOf(row, this.store.cells) ?? []);
    const inFlight = [...this.#inFlight.values()].map(copyOf);
    return [...new Map([...stored, ...inFlight].map((entry) => [entry.id, entry])).values()];
  }

  messages(): Message[] {
    return this.store.transcript.messages(this.key).map((row) => row.message);
  }

  /** Oldest first. */
  briefings(): Briefing[] {
    return this.store.transcript.briefings(this.key).map(({ briefing }) => briefing);
  }

  /** An opening takes the place of all earlier briefings. */
  brief(briefing: Briefing): void {
    this.store.write(() => {
      if (briefing.kind === "opening") this.store.transcript.removeBriefings(this.key);
      this.append({ view: briefing });
    });
  }

  /** The summary, if there is one, and the later messages that are for the model. */
  sinceSummary(): { summary: string | undefined; rows: MessageRow[] } {
    const summary = this.store.transcript.summary(this.key);
    const rows = this.store.transcript.messages(this.key, summary?.throughSeq);
    return { summary: summary?.text, rows: rows.filter(({ message }) => message.assay !== "command") };
  }

  setSummary(summary: Summary, alongside: () => void): void {
    const text = "The model now has a summary in place of the earlier messages.";
    this.append({ view: { type: "notice", level: "info", text } }, () => {
      this.store.transcript.setSummary(this.key, summary);
      alongside();
    });
  }

  /** What the model is sent: the summary, and the messages and news since. */
  modelHistory(): ModelMessage[] {
    const { summary, rows } = this.sinceSummary();
    const recent = withNews(rows, this.store.transcript.briefings(this.key));
    return toModelHistory(
      summary === undefined ? recent : [noteMessage(`The conversation so far:\n\n${summary}`), ...recent],
    );
  }
}

/** As deep as an entry changes while it is in flight, and no deeper: a cell's figures are large. */
function copyOf(entry: Entry): Entry {
  if (entry.type !== "cell") return { ...entry };
  const { outputs, subCalls } = entry.cell;
  const copies = { outputs: outputs.map((output) => ({ ...output })), subCalls: subCalls && { ...subCalls } };
  return { ...entry, cell: { ...entry.cell, ...copies } };
}
