import { randomUUID } from "node:crypto";
import { z } from "zod";
import { AssayError, messageOf } from "../../base/errors";
import { MASKED } from "../../base/mask";
import type { ProposedEdit, Verdict } from "../../protocol/approval";
import type { CellResult } from "../../protocol/cell";
import type { Entry } from "../../protocol/conversation";
import type { Message } from "../../protocol/message";
import type { Image } from "../../protocol/model";
import type { CellSource } from "../execution/cell-run";
import { OutsideWorkspaceError, type Tool, type ToolEffect } from "../tools/tool";
import type { Transcript } from "../transcript/transcript";
import type { Question } from "./approvals";
import type { ToolEvent } from "./hooks";
import { cellArguments, finalArguments } from "./loop-tools";
import type { Call } from "./reply-routing";
import { report, type Run, type Submission } from "./run";

const SKIPPED = "This call did not run, because the run ended first.";

export interface CallSetup {
  transcript: Transcript;
  tools: Tool[];
  /** Whether only `host.submit_output` can end the run. */
  owesOutput: boolean;
  /** It stores the cell's result, as the answer to that tool call if one is named. */
  runCell(
    source: Omit<CellSource, "runId" | "author">,
    toolCallId?: string,
  ): Promise<{ result: CellResult; submission?: Submission }>;
  needsApproval(tool: Tool): boolean;
  askApproval(question: Question, effect: ToolEffect): Promise<Verdict>;
  /** Runs a tool's edit of this file, and records it. */
  recordEdit<Result>(path: string, edit: () => Promise<Result>): Promise<Result>;
}

interface Scope extends CallSetup {
  run: Run;
  iteration: number;
}

type Outcome = Omit<ToolEvent, "name"> & { submission?: Submission };
type ToolEntry = Extract<Entry, { type: "tool" }>;

/** Runs one reply's calls in order. Each gets exactly one result, also when the run is stopped or fails. */
export async function performCalls(
  scope: Scope,
  calls: Call[],
  before: () => Promise<void> | undefined,
): Promise<{ events: ToolEvent[]; submission?: Submission; failure?: string }> {
  const { transcript, run, iteration } = scope;
  const events: ToolEvent[] = [];
  let submission: Submission | undefined;
  let fault: { error: unknown } | undefined;
  const fail = (error: unknown): Outcome => {
    fault ??= { error };
    return { status: "error", detail: messageOf(error) };
  };

  await before()?.catch(fail);
  for (const { id, name, arguments: args } of calls) {
    run.toolsUsed.push(name);
    await report(run, transcript, { type: "tool.started", toolCallId: id, name, arguments: args, iteration });
  }
  for (const call of calls) {
    const over = fault !== undefined || submission !== undefined || run.signal.aborted;
    const outcome = over
      ? refuse(transcript, call, SKIPPED)
      : await perform(scope, call, calls.length === 1).catch(fail);
    const { status, detail } = outcome;
    submission ??= outcome.submission;
    events.push({ name: call.name, status, detail });
    const error = status === "ok" ? null : detail;
    await report(run, transcript, {
      type: "tool.ended",
      toolCallId: call.id,
      name: call.name,
      arguments: call.arguments,
      status,
      error,
      iteration,
    });
  }
  if (fault) throw fault.error;
  const failed = events.every(({ status }) => status !== "ok");
  return {
    events,
    submission,
    failure: failed ? JSON.stringify(calls.map((call) => [call.name, call.arguments])) : undefined,
  };
}

async function perform(scope: Scope, call: Call, alone: boolean): Promise<Outcome> {
  const { transcript, tools } = scope;
  if (call.problem) return refuse(transcript, call, call.problem);
  if (call.name === "run_cell") return performCell(scope, call);
  if (call.name === "finalize_response") return finalize(scope, call, alone);
  const tool = tools.find(({ name }) => name === call.name);
  if (tool) return performTool(scope, call, tool);
  return refuse(
    transcript,
    call,
    `There is no tool called ${call.name}. These exist: ${["run_cell", ...tools.map(({ name }) => name)].join(", ")}. A Python cell runs a shell command that begins with "!".`,
  );
}

async function performCell(scope: Scope, call: Call): Promise<Outcome> {
  const parsed = cellArguments.safeParse(call.arguments);
  if (!parsed.success)
    return refuse(scope.transcript, call, `run_cell cannot use these arguments. ${z.prettifyError(parsed.error)}`);
  const { result, submission } = await (call.origin === "text"
    ? scope.runCell({ ...parsed.data, cellId: call.id, notes: call.notes })
    : scope.runCell(parsed.data, call.id));
  const { cellId, status, error, note, value, stdout, findings } = result;
  scope.run.findings.push(...findings.map((finding) => ({ ...finding, cellId })));
  const failure = error ? `${error.name}: ${error.message}` : (note ?? status);
  return {
    status,
    detail: status === "ok" ? (value ?? stdout).trim().slice(0, 200).toWellFormed() : failure,
    submission,
  };
}

function finalize({ transcript, owesOutput }: Scope, call: Call, alone: boolean): Outcome {
  const parsed = finalArguments.safeParse(call.arguments);
  if (!alone)
    return refuse(transcript, call, "finalize_response must be the only call of its reply. Read these results first.");
  if (owesOutput)
    return refuse(
      transcript,
      call,
      "This task owes an output that fits its schema: call host.submit_output in a cell.",
    );
  if (!parsed.success)
    return refuse(transcript, call, `finalize_response cannot use these arguments. ${z.prettifyError(parsed.error)}`);
  const { summary, completion_bullets: bullets } = parsed.data;
  // The answer itself is what the user sees.
  transcript.append({ message: { ...addressOf(call), content: "Submitted.", assay: "note" } });
  return { status: "ok", detail: summary, submission: { output: summary, bullets: bullets ?? [] } };
}

async function performTool(scope: Scope, call: Call, tool: Tool): Promise<Outcome> {
  const { transcript } = scope;
  const { signal } = scope.run;
  const { name, arguments: args } = call;
  const entry = entryFor(call);
  let text: string;
  let images: Image[] | undefined;
  try {
    const prepared = await tool.prepare(args, signal);
    const { change } = prepared;
    if (change) refuseMarks(change);
    if (scope.needsApproval(tool)) transcript.show({ ...entry, status: "waiting" });
    const verdict = await scope.askApproval({ name, arguments: args, entryId: entry.id, change }, tool.effect);
    if (verdict.granted) {
      transcript.show(entry);
      const result = await (change ? scope.recordEdit(change.path, () => prepared.run(signal)) : prepared.run(signal));
      text = scope.run.secrets.mask.text(result.text);
      images = result.images;
      Object.assign(entry, { status: "ok", detail: result.detail });
    } else Object.assign(entry, { status: "denied", detail: (text = verdict.reason) });
  } catch (error) {
    text = signal.aborted ? "This call was stopped." : `Error: ${messageOf(error)}`;
    const outsideFolder = error instanceof OutsideWorkspaceError ? error.folder : undefined;
    Object.assign(entry, { status: "error", detail: signal.aborted ? text : messageOf(error), outsideFolder });
  }
  return storeResult(transcript, call, entry, text, images);
}

/** A model that rewrites a file which it saw masked would put the mark in the secret's place. */
function refuseMarks({ before, after }: ProposedEdit): void {
  const mark = MASKED.exec(after)?.[0];
  if (mark === undefined || before === null || before.includes(mark)) return;
  throw new AssayError("tool.file", `${mark} only stands for a secret, and would replace it in the file.`, {
    remedy: "Use edit_file on the parts around it.",
  });
}

function refuse(transcript: Transcript, call: Call, reason: string): Outcome {
  return storeResult(transcript, call, { ...entryFor(call), status: "error", detail: reason }, `Error: ${reason}`);
}

function storeResult(
  transcript: Transcript,
  call: Call,
  { id, ...view }: ToolEntry,
  content: string,
  images?: Image[],
): Outcome {
  transcript.append({ entryId: id, view, message: { ...addressOf(call), content, ...(images && { images }) } });
  return { status: view.status, detail: view.detail };
}

function addressOf({ origin, id, name }: Call): Pick<Message, "role" | "tool_call_id" | "assay"> & { name?: string } {
  return origin === "native" ? { role: "tool", tool_call_id: id, name } : { role: "user", assay: "cell" };
}

function entryFor({ name, arguments: args }: Call): ToolEntry {
  return { id: randomUUID(), type: "tool", name, arguments: args, status: "running", detail: "" };
}
