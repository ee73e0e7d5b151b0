import { randomUUID } from "node:crypto";
import { resolve } from "node:path";
import { z } from "zod";
import { messageOf } from "../../base/errors";
import type { Entry } from "../../protocol/conversation";
import type { Message } from "../../protocol/message";
import type { Image } from "../../protocol/model";
import { OutsideWorkspaceError, type Tool } from "../tools/tool";
import type { ToolEvent } from "./hooks";
import { cellArguments, finalArguments } from "./loop-tools";
import type { Call } from "./reply-routing";
import { report, type Run, type Submission } from "./run";
import type { Agent } from "./tree/agent";

const SKIPPED = "This call did not run, because the run ended first.";

interface Scope {
  agent: Agent;
  run: Run;
  tools: Tool[];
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
  const { agent, run, iteration } = scope;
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
    await report(run, agent.transcript, { type: "tool.started", toolCallId: id, name, arguments: args, iteration });
  }
  for (const call of calls) {
    const over = fault !== undefined || submission !== undefined || run.signal.aborted;
    const outcome = over ? refuse(agent, call, SKIPPED) : await perform(scope, call, calls.length === 1).catch(fail);
    const { status, detail } = outcome;
    submission ??= outcome.submission;
    events.push({ name: call.name, status, detail });
    const error = status === "ok" ? null : detail;
    await report(run, agent.transcript, {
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
  const { agent, tools } = scope;
  if (call.problem) return refuse(agent, call, call.problem);
  if (call.name === "run_cell") return performCell(scope, call);
  if (call.name === "finalize_response") return finalize(agent, call, alone);
  const tool = tools.find(({ name }) => name === call.name);
  if (tool) return performTool(scope, call, tool);
  return refuse(
    agent,
    call,
    `There is no tool called ${call.name}. These exist: ${["run_cell", ...tools.map(({ name }) => name)].join(", ")}. A Python cell runs a shell command that begins with "!".`,
  );
}

async function performCell({ agent, run }: Scope, call: Call): Promise<Outcome> {
  const parsed = cellArguments.safeParse(call.arguments);
  if (!parsed.success)
    return refuse(agent, call, `run_cell cannot use these arguments. ${z.prettifyError(parsed.error)}`);
  const source = { ...parsed.data, author: "model" } as const;
  const { result, submission } = await (call.origin === "text"
    ? agent.runCell(run, { ...source, cellId: call.id, notes: call.notes })
    : agent.runCell(run, source, call.id));
  const { status, error, note, value, stdout } = result;
  const failure = error ? `${error.name}: ${error.message}` : (note ?? status);
  return {
    status,
    detail: status === "ok" ? (value ?? stdout).trim().slice(0, 200).toWellFormed() : failure,
    submission,
  };
}

function finalize(agent: Agent, call: Call, alone: boolean): Outcome {
  const parsed = finalArguments.safeParse(call.arguments);
  if (!alone)
    return refuse(agent, call, "finalize_response must be the only call of its reply. Read these results first.");
  if (agent.assignment?.schema !== undefined)
    return refuse(agent, call, "This task owes an output that fits its schema: call host.submit_output in a cell.");
  if (!parsed.success)
    return refuse(agent, call, `finalize_response cannot use these arguments. ${z.prettifyError(parsed.error)}`);
  const { summary, completion_bullets: bullets } = parsed.data;
  // The answer itself is what the user sees.
  agent.transcript.append({ message: { ...addressOf(call), content: "Submitted.", assay: "note" } });
  return { status: "ok", detail: summary, submission: { output: summary, bullets: bullets ?? [] } };
}

async function performTool({ agent, run: { signal } }: Scope, call: Call, tool: Tool): Promise<Outcome> {
  const { transcript, tree, services } = agent;
  const { name, arguments: args } = call;
  const entry = entryFor(call);
  let text: string;
  let images: Image[] | undefined;
  try {
    const prepared = await tool.prepare(args, signal);
    const { change } = prepared;
    if (tree.approvals.needed(name, tool.effect)) transcript.show({ ...entry, status: "waiting" });
    const verdict = await tree.approvals.ask(
      agent,
      { name, arguments: args, entryId: entry.id, change },
      tool.effect,
      signal,
    );
    if (verdict.granted) {
      transcript.show(entry);
      const result = await prepared.run(signal);
      if (change) services.provenance?.noteOutsideWrite(resolve(services.workspace, change.path));
      ({ text, images } = result);
      Object.assign(entry, { status: "ok", detail: result.detail });
    } else Object.assign(entry, { status: "denied", detail: (text = verdict.reason) });
  } catch (error) {
    text = signal.aborted ? "This call was stopped." : `Error: ${messageOf(error)}`;
    const outsideFolder = error instanceof OutsideWorkspaceError ? error.folder : undefined;
    Object.assign(entry, { status: "error", detail: signal.aborted ? text : messageOf(error), outsideFolder });
  }
  return answer(agent, call, entry, text, images);
}

function refuse(agent: Agent, call: Call, reason: string): Outcome {
  return answer(agent, call, { ...entryFor(call), status: "error", detail: reason }, `Error: ${reason}`);
}

function answer(
  { transcript }: Agent,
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
