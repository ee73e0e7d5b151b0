import { randomUUID } from "node:crypto";
import { z } from "zod";
import { textOf, type Message } from "../../protocol/message";
import type { ModelInfo } from "../../protocol/model";
import type { Reply } from "../models/model";
import { toolCallsOf } from "../transcript/model-history";
import { languageOf, scanFences, type FencedBlock, type FencedCell } from "./fences";
import type { ToolCall } from "./hooks";
import { cellArgumentsMeant, finalArgumentsMeant, FINALIZE_RESPONSE, RUN_CELL, toolMeant } from "./loop-tools";
import { findTextCalls, readCalls } from "./text-calls";

export interface Call extends ToolCall {
  /** A provider knows nothing of a call that was read from the text, so its result goes back as a user message. */
  origin: "native" | "text";
  /** Why it cannot run. */
  problem?: string;
  /** For the model, with a cell's result. */
  notes?: string[];
}

/** Why a reply is neither an action nor an answer. `not-run` is a doubt: the reply looks like an action, but may be none. */
export type Flaw = "empty" | "cut-off" | "unclosed" | "unreadable" | "not-run";

export type Action = {
  /** What the history keeps of the reply's text. */
  content: string;
  /** What people are shown of it. A call has an entry of its own. */
  prose: string;
} & (
  | { kind: "calls"; calls: Call[]; flaw?: Flaw }
  | { kind: "flawed"; flaw: Flaw }
  /** `showsCode`: the user may take that code to have run. */
  | { kind: "answer"; showsCode: boolean }
);

export interface Routing {
  cells: ModelInfo["cells"];
  /** The names of the workspace's tools. */
  tools: string[];
  /** Whether the model has run a cell in this run, and so knows how. */
  hasRunCell: boolean;
  /** Whether the conversation's latest cell was a fence, which a model imitates whatever its instructions say. */
  followsFences: boolean;
  /** Whether it has just been told that its code did not run. What it then repeats is meant as an example. */
  doubted: boolean;
}

type Said = Pick<Reply, "text" | "toolCalls" | "truncated">;

const SECOND_CELL = "Your reply had a second cell, which did not run: only the first cell of a reply runs.";
const CUT_OFF_CALL = "Your reply was cut off in this call, so it did not run. Make it again, shorter.";
const EARLY_END = "Something in the text of this reply did not run, so the task is not ended.";

const ANNOUNCEMENT =
  /\b(?:let me|let['’]s|I['’]ll|I will|I(?: a|['’])m going to|I need to) (?!show|give|share|know|explain|provide|leave|walk|outline|illustrate|demonstrate)/i;
/** Unlike "I will", this is no promise for later. */
const NEXT_STEP = /^(?:(?:now|next|first),? )?let me [^:]*$/i;
const COMMAND_LABEL = /^(?:bash|sh|shell|zsh)$/i;

/** Decides what a reply asks for. */
export function routeReply(reply: Said, routing: Routing): Action {
  const { text, toolCalls, truncated } = reply;
  const { cells, blocks, insideCell } = scanFences(text, !truncated);
  const fences = routing.cells === "fence";
  const unfinished = truncated ? "cut-off" : "unclosed";
  const whole = { content: text, prose: text };
  const native = toolCalls.map((call) => readCall({ ...call, origin: "native" }, routing.tools));
  const last = native.at(-1);
  if (last && truncated) last.problem = CUT_OFF_CALL;

  const written = findTextCalls(text, blocks, routing.tools);
  // Some models show the code that they also send.
  const [cell, ...others] = cells.filter(({ code }) => !native.some((call) => holds(call, code)));
  if (cell && fences) {
    // Whatever follows a cell was written without its output, and so is invention.
    const calls = [cellCall(cell, others.length > 0 || insideCell), ...native];
    const flaw = written && written.start < cell.start ? "unreadable" : undefined;
    return { kind: "calls", calls, flaw, content: text.slice(0, cell.end), prose: text.slice(0, cell.start) };
  }

  const readable = last || truncated ? [] : (written?.calls ?? []);
  const calls = [
    ...native,
    ...readable.map((call) => readCall({ ...call, id: randomUUID(), origin: "text" }, routing.tools)),
  ];
  if (calls.length > 0) {
    let flaw: Flaw | undefined;
    if (fences && insideCell) flaw = "unclosed";
    else if ((cell || insideCell) && !routing.doubted) flaw = "not-run";
    else if (last && written) flaw = "unreadable";
    for (const call of calls) if (flaw && call.name === FINALIZE_RESPONSE.name) call.problem ??= EARLY_END;
    return { kind: "calls", calls, flaw, content: text, prose: last ? text : text.slice(0, written?.start) };
  }

  if (written) return { kind: "flawed", flaw: truncated ? "cut-off" : "unreadable", ...whole };
  if (insideCell && (fences || truncated)) return { kind: "flawed", flaw: unfinished, ...whole };
  if (text.replace(/<\|\w+\|>/g, "").trim() === "") return { kind: "flawed", flaw: "empty", ...whole };
  const ending = blocks.findLast(({ end }) => end >= text.trimEnd().length);
  // Until the model has run a cell, code anywhere in its reply may be its try at one.
  const code = (routing.hasRunCell ? [ending] : blocks).find((block) => languageOf(block?.label ?? ""));
  const meant = looksLikeAction(text, ending, routing) || (code && isMeantToRun(text, code, routing));
  if (meant && !routing.doubted) return { kind: "flawed", flaw: "not-run", ...whole };
  return { kind: "answer", showsCode: code !== undefined, ...whole };
}

/** Tells the model what was wrong with its reply, and how to put it right. */
export function describeFlaw(flaw: Flaw, cells: ModelInfo["cells"]): string {
  const how =
    cells === "tool"
      ? "To run code, call the run_cell tool."
      : "To run code, end your reply with a block that opens with ```python or ```r and closes with ```, each on a line of its own.";
  return {
    empty: `Your reply had no answer and no action. Reasoning alone is neither. Give your answer in words, or go on working. ${how}`,
    "cut-off": `Your reply was cut off before its end, so nothing ran. Reply again, with a shorter cell. ${how}`,
    unclosed: `Your cell's fence was never closed, so the cell did not run. ${how}`,
    unreadable: `Your reply had a tool call in its text, which did not run. Call tools through the tool interface. ${how} To quote a call, put it in backticks.`,
    "not-run": `The code or the step in your text did not run. ${how} If it was only meant to be read, carry on, or give your answer again.`,
  }[flaw];
}

/** Whether a reply that runs nothing stops as if it expected an output. `ending` is the block that it ends with. */
function looksLikeAction(text: string, ending: FencedBlock | undefined, { tools, hasRunCell }: Routing): boolean {
  const before = text.slice(0, ending?.start).trim();
  const sentence = before.split(/\n|[.!?] /).at(-1) ?? "";
  const announces = ANNOUNCEMENT.test(sentence);
  if (!ending) return announces && (before.endsWith(":") || NEXT_STEP.test(sentence));
  if (readCalls(ending.code).some(({ name }) => toolMeant(name, tools))) return true;
  const mayBeCode = languageOf(ending.label) !== undefined || COMMAND_LABEL.test(ending.label) || ending.label === "";
  return mayBeCode && (before === "" ? !hasRunCell : announces);
}

function isMeantToRun(text: string, code: FencedBlock, { hasRunCell, followsFences }: Routing): boolean {
  const leadIn = text.slice(0, code.start).trim().split("\n").at(-1) ?? "";
  return ANNOUNCEMENT.test(leadIn) || (followsFences && !hasRunCell);
}

/** Whether the latest cell that a model wrote among these messages was a fence, and not a call. */
export function lastCellWasFence(messages: Message[]): boolean {
  const isCall = (message: Message): boolean => toolCallsOf(message).some(({ name }) => name === RUN_CELL.name);
  const isFence = (message: Message, at: number): boolean =>
    message.role === "assistant" && messages[at + 1]?.assay === "cell" && scanFences(textOf(message)).cells.length > 0;
  const latest = messages.findLast((message, at) => isCall(message) || isFence(message, at));
  return latest !== undefined && !isCall(latest);
}

function cellCall({ code, language }: FencedCell, more: boolean): Call {
  const notes = more ? [SECOND_CELL] : [];
  return { id: randomUUID(), name: RUN_CELL.name, arguments: { code, language }, origin: "text", notes };
}

/** Takes a call that is nearly right for the one that was meant. */
function readCall(call: Omit<Call, "arguments"> & { arguments: string }, tools: string[]): Call {
  const name = toolMeant(call.name, tools) ?? call.name;
  try {
    const given = parseArguments(call.arguments, name === RUN_CELL.name);
    if (name === RUN_CELL.name) return { ...call, name, arguments: cellArgumentsMeant(given, call.name) };
    return { ...call, name, arguments: name === FINALIZE_RESPONSE.name ? finalArgumentsMeant(given) : given };
  } catch (error) {
    const problem = `The arguments are not a valid JSON object, so ${name} did not run. ${error instanceof SyntaxError ? error.message : ""}`;
    return { ...call, name, arguments: {}, problem: problem.trim() };
  }
}

/** Some servers encode the arguments twice, and some models give a cell's code bare. */
function parseArguments(written: string, mayBeCode: boolean): Record<string, unknown> {
  if (mayBeCode && /^\s*[^\s{["]/.test(written)) return { code: written };
  const value: unknown = JSON.parse(written.trim() || "{}");
  return typeof value === "string" ? parseArguments(value, mayBeCode) : z.record(z.string(), z.unknown()).parse(value);
}

function holds({ name, arguments: args }: Call, code: string): boolean {
  return name === RUN_CELL.name && typeof args.code === "string" && args.code.trim() === code.trim();
}
