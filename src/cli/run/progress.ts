import { messageOf } from "../../base/errors";
import { counted, truncate } from "../../base/text";
import type { ChildStatus } from "../../protocol/agent";
import type { Cell } from "../../protocol/cell";
import type { Entry, Stall } from "../../protocol/conversation";
import type { AssayEvent } from "../../protocol/events";
import { describeFindings, openFindings } from "../../protocol/finding";
import { describeCost, formatCost, type Usage } from "../../protocol/usage";
import { stopping } from "../io/exit";
import { harmless, oneLine, streamsAreShared, tell } from "../io/terminal";
import { CellOutput, filesWritten, plain } from "./cell-output";
import { StallNotice } from "./stall-notice";

type Style = Parameters<typeof tell>[1];

const MAX_HELD_LINES = 1000;
const MAX_TASK_CHARS = 80;

/** Shows a run as it goes: the model's words on standard output, and all else on standard error. */
export class Progress {
  readonly #sessionKey: string;
  readonly #showsWork: boolean;
  readonly #cells = new Map<string, CellOutput>();
  /** What was last said of each child and entry, so that an update that changes nothing says nothing. */
  readonly #said = new Map<string, string>();
  readonly #oneScreen = streamsAreShared();
  readonly #stallNotice = new StallNotice((text) => this.#say(text, "yellow"));
  #stall: Stall | null = null;
  #spent: { usage: Usage; runUsage: Usage } | undefined;
  #rootAgentId: string | undefined;
  #midLine = false;
  #reply = { entryId: "", text: "" };
  #held: { lines: (() => void)[]; dropped: number } | undefined;

  /** Without `showsWork`, standard output is left alone, and only children, notices and refusals are shown. */
  constructor(options: { sessionKey: string; showsWork: boolean }) {
    this.#sessionKey = options.sessionKey;
    this.#showsWork = options.showsWork;
  }

  show(event: AssayEvent): void {
    if (!("sessionKey" in event) || event.sessionKey !== this.#sessionKey) return;
    // No child starts before its root has been heard from.
    this.#rootAgentId ??= event.agentId;
    if (event.type === "child") return this.#child(event.child);
    if (event.agentId !== this.#rootAgentId) {
      if (event.type === "entry" && event.entry.type === "cell") this.#findings(event.entry.cell, "[child] ");
      return;
    }
    if (event.type === "text.delta" && this.#showsWork) this.#words(event);
    if (event.type === "text.completed") this.endLine();
    if (event.type === "entry") this.#entry(event.entry);
    if (event.type === "activity" && event.text !== null) this.#once("activity", event.text, "dim");
    if (event.type === "usage") this.#spent = event;
    if (event.type === "stall") this.#stall = event.stall;
    if (event.type === "stall" && !this.#held) this.#stallNotice.show(event.stall);
    if (event.type === "cell.output") this.#lines(this.#cells.get(event.cellId)?.add(event.output) ?? []);
  }

  /** The model's latest reply, as far as it was shown. */
  get lastReply(): string {
    return this.#reply.text;
  }

  #words({ entryId, delta }: { entryId: string; delta: string }): void {
    if (entryId !== this.#reply.entryId) {
      this.endLine();
      this.#reply = { entryId, text: "" };
    }
    this.#reply.text += delta;
    this.#write(delta);
  }

  /** Lets Enter call `retry` while a model's server is silent. */
  offerRetry(retry: () => Promise<unknown>): void {
    this.#stallNotice.retry = () => void retry().catch((error: unknown) => this.#say(messageOf(error), "red"));
  }

  /** Says what the run cost, however it ended. */
  end(): void {
    this.#stallNotice.show((this.#stall = null));
    if (!this.#spent || !this.#showsWork) return;
    const { usage, runUsage } = this.#spent;
    const cached = runUsage.cachedTokens > 0 ? `, ${runUsage.cachedTokens.toLocaleString("en")} cached` : "";
    const cost = `${formatCost(runUsage.costUsd)} for this run, ${formatCost(usage.costUsd)} for the session`;
    this.#say(`[${counted(runUsage.totalTokens, "token")}${cached}; estimated cost: ${cost}]`, "dim");
  }

  #write(text: string): void {
    if (text === "") return;
    process.stdout.write(harmless(text.replaceAll("\r", "")));
    this.#midLine = !text.endsWith("\n");
  }

  endLine(): void {
    if (this.#midLine) this.#write("\n");
  }

  /** Holds progress back while `task` has the terminal, so that a question is not scrolled away from its subject. */
  async paused<T>(task: () => Promise<T>): Promise<T> {
    this.endLine();
    this.#stallNotice.show(null);
    const held = (this.#held = { lines: [] as (() => void)[], dropped: 0 });
    try {
      return await task();
    } finally {
      this.#held = undefined;
      for (const line of held.lines) line();
      if (held.dropped > 0) tell(`[${counted(held.dropped, "more line")} arrived meanwhile]`, "dim");
      this.#stallNotice.show(this.#stall);
    }
  }

  #entry(entry: Entry): void {
    if (entry.type === "cell") this.#cell(entry.cell);
    if (entry.type === "notice" && entry.level !== "error" && !stopping.aborted)
      this.#once(entry.id, entry.text, "yellow");
    if (entry.type !== "tool" || entry.status === "waiting" || entry.status === "running") return;
    const outcome = entry.status === "ok" ? "" : ` ${entry.status}`;
    if (this.#showsWork || entry.status === "denied") {
      this.#once(entry.id, `[${entry.name}${outcome}] ${oneLine(entry.detail)}`, outcome ? "yellow" : "dim");
    }
  }

  #cell(cell: Cell): void {
    const { cellId, status, language, environmentName } = cell;
    if (status === "denied") return this.#once(cellId, `[cell denied] ${cell.note ?? ""}`, "yellow");
    if (!this.#showsWork || status === "waiting" || status === "starting") return;
    if (status === "running") {
      if (this.#cells.has(cellId)) return;
      this.#cells.set(cellId, new CellOutput());
      const kind = cell.author === "background" ? `background ${language}` : language;
      return this.#say(`[${kind} cell${environmentName === null ? "" : ` on ${environmentName}`}]`, "dim");
    }
    if (this.#said.has(cellId)) return;
    this.#lines(this.#cells.get(cellId)?.end(cell.outputs) ?? []);
    this.#cells.delete(cellId);
    if (cell.error)
      this.#say(plain(cell.error.traceback.trimEnd() || `${cell.error.name}: ${cell.error.message}`), "red");
    this.#findings(cell);
    const files = filesWritten(cell.artifacts);
    this.#once(cellId, `[cell ${status}]${files ? ` wrote ${files}` : ""}`, "dim");
  }

  #findings({ cellId, findings }: Cell, prefix = ""): void {
    const lines = describeFindings(openFindings(findings)).map((line) => prefix + line);
    if (lines.length > 0 && this.#showsWork) this.#once(`${cellId} findings`, lines.join("\n"), "yellow");
  }

  #child({ agentId, name, task, state, stopReason, error, environmentName, turns, usage }: ChildStatus): void {
    const spent = `${counted(turns, "turn")}, ${counted(usage.totalTokens, "token")}, ${describeCost(usage)}`;
    const news = {
      queued: "queued",
      running: turns === 0 ? `running: ${truncate(oneLine(task), MAX_TASK_CHARS)}` : `running: ${spent}`,
      ended: `${stopReason ?? "ended"}: ${spent}${error === null ? "" : `: ${oneLine(error)}`}`,
    }[state];
    const place = environmentName === null ? "" : ` on ${environmentName}`;
    this.#once(agentId, `[child ${oneLine(name)}${place}] ${news}`, error === null ? "dim" : "yellow");
  }

  #lines(lines: string[]): void {
    if (lines.length > 0) this.#say(lines.join("\n"));
  }

  #once(subject: string, text: string, style: Style): void {
    if (this.#said.get(subject) !== text) this.#say(text, style);
    this.#said.set(subject, text);
  }

  #say(text: string, style?: Style): void {
    if (!this.#held) {
      if (this.#oneScreen) this.endLine();
      tell(text, style);
    } else if (this.#held.lines.length < MAX_HELD_LINES) this.#held.lines.push(() => tell(text, style));
    else this.#held.dropped += 1;
  }
}
