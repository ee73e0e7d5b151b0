import { randomUUID } from "node:crypto";
import { codeOf, messageOf } from "../../base/errors";
import type { Entry } from "../../protocol/conversation";
import { estimateTokens } from "../models/estimate";
import type { ModelEvent, ModelRequest, Reply } from "../models/model";
import { assistantView } from "../transcript/entries";
import { LIVE_MESSAGES, type Transcript } from "../transcript/transcript";
import type { Opening } from "./briefing";
import type { Kept } from "./compaction";
import { FenceScanner } from "./fences";
import { BudgetError } from "./meter";
import { callModel, report, type Run } from "./run";

/** Shares of the model's window: where compaction starts, what it keeps, and the least that is worth a summary. */
const WINDOW = { full: 0.8, kept: 0.25, worthwhile: 0.1 };
/** Archiving a message that the model still gets would lose the cache at every question, so a summary comes first. */
const MESSAGES = { full: LIVE_MESSAGES * 0.9, kept: LIVE_MESSAGES * 0.25 };

export interface ReplySetup {
  transcript: Transcript;
  /** By model: how many tokens its provider last counted for each one that Assay estimated. */
  tokenScales: Map<string, number>;
  /** Whether the replies are to be marked as no model's. */
  scripted: boolean;
  /** Whether a provider has read any of this session from its cache. */
  cached: boolean;
  /** Called before each request, since it may add news to the transcript. */
  opening(): Promise<Opening>;
  /** Resolves to the summary, or to "" when there was nothing to summarise. */
  compact(kept: Kept): Promise<string>;
}

export interface StreamedReply extends Reply {
  /** Of the entry that showed it as it streamed. */
  entryId: string;
}

/** Gets the model's next reply, after compacting the conversation if it does not fit. */
export async function askModel(setup: ReplySetup, run: Run, iteration: number): Promise<StreamedReply> {
  const { transcript, tokenScales } = setup;
  const { signal } = run;
  const model = run.model();
  const compose = async (): Promise<Pick<ModelRequest, "messages" | "tools">> => {
    const { system, tools } = await setup.opening();
    return { messages: [{ role: "system", text: system }, ...transcript.modelHistory()], tools };
  };
  let { messages, tools } = await compose();

  const tryCompacting = async (kept: Kept): Promise<boolean> => {
    const summary = await setup.compact(kept).catch((error: unknown) => {
      signal.throwIfAborted();
      if (error instanceof BudgetError) throw error;
      run.summaryFailed = true;
      transcript.notice("warning", `The conversation could not be summarised, and is kept whole. ${messageOf(error)}`);
      return "";
    });
    ({ messages, tools } = await compose());
    return summary !== "";
  };
  const ask = async (): Promise<StreamedReply> => {
    const live = new LiveReply(transcript, run, iteration, setup.scripted);
    try {
      const reply = await callModel(run, model, { messages, tools, signal, onEvent: (event) => live.take(event) });
      run.onReply?.();
      tokenScales.set(model.info.model, Math.max(1, reply.usage.promptTokens / estimateTokens(messages, tools)));
      await live.endReasoning();
      return { ...reply, entryId: live.entry.id };
    } catch (error) {
      live.abandon();
      throw error;
    }
  };

  const window = model.info.contextWindowTokens / (tokenScales.get(model.info.model) ?? 1);
  if (!run.summaryFailed && estimateTokens(messages, tools) > window * WINDOW.full) {
    await tryCompacting({ tokens: window * WINDOW.kept, unlessBelowTokens: window * WINDOW.worthwhile });
  }
  if (!run.summaryFailed && setup.cached && messages.length > MESSAGES.full) {
    await tryCompacting({ messages: MESSAGES.kept });
  }
  return ask().catch(async (error: unknown) => {
    if (codeOf(error) === "model.context-overflow" && (await tryCompacting({ tokens: 0 }))) return ask();
    throw error;
  });
}

/** A reply as it streams. What follows its cell is invention, and is never shown. */
class LiveReply {
  readonly entry: Extract<Entry, { type: "assistant" }>;
  #scanner = new FenceScanner();
  #shown = false;
  #reasoning = false;

  constructor(
    private readonly transcript: Transcript,
    private readonly run: Run,
    private readonly iteration: number,
    scripted: boolean,
  ) {
    this.entry = { id: randomUUID(), ...assistantView(""), streaming: true, scripted };
  }

  async take(event: ModelEvent): Promise<void> {
    switch (event.type) {
      case "reasoning":
        this.#reasoning = true;
        return this.#add("reasoning", event.delta);
      case "text": {
        await this.endReasoning();
        if (this.run.model().info.cells === "fence") this.#scanner.push(event.delta);
        const room = (this.#scanner.cells[0]?.end ?? Infinity) - this.entry.text.length;
        return this.#add("text", event.delta.slice(0, Math.max(0, room)));
      }
      case "retry":
        this.transcript.withdraw(this.entry.id);
        Object.assign(this.entry, { text: "", reasoning: "" });
        this.#scanner = new FenceScanner();
        this.#shown = this.#reasoning = false;
        return this.transcript.setActivity(
          `${event.reason} Trying again${event.delayMs > 0 ? ` in ${Math.ceil(event.delayMs / 1000)} s` : ""} (attempt ${event.attempt}).`,
        );
      case "progress":
        return;
      case "warning":
        return this.transcript.warn(event.message);
    }
  }

  async endReasoning(): Promise<void> {
    this.transcript.setActivity(null);
    if (!this.#reasoning) return;
    this.#reasoning = false;
    const { run, transcript, iteration } = this;
    await report(run, transcript, { type: "reasoning.completed", content: this.entry.reasoning, iteration });
  }

  /** The user keeps what they have read. The model never sees a reply that did not arrive whole. */
  abandon(): void {
    const { id, ...view } = this.entry;
    if (this.#shown) this.transcript.append({ entryId: id, view: { ...view, streaming: false } });
  }

  async #add(part: "text" | "reasoning", delta: string): Promise<void> {
    if (delta === "") return;
    const { entry, run, transcript, iteration } = this;
    if (!this.#shown) {
      transcript.setActivity(null);
      transcript.show(entry);
    }
    this.#shown = true;
    entry[part] += delta;
    await report(run, transcript, { type: `${part}.delta`, entryId: entry.id, delta, iteration });
  }
}
