import type { Output } from "./cell";
import type { ConversationView, Entry } from "./conversation";
import type { AgentEvent } from "./events";
import { NO_USAGE } from "./usage";

/** What is kept while a cell runs. Its stored outputs replace all this when it ends. */
const LIVE_CHARACTERS = 100_000;
const LIVE_OUTPUTS = 200;

/** The view after one more event. What the event leaves alone keeps its identity. */
export function applyEvent(view: ConversationView, event: AgentEvent): ConversationView {
  switch (event.type) {
    case "run.started":
      return { ...view, running: true, runUsage: NO_USAGE };
    case "run.ended":
      return { ...view, running: false, activity: null };
    case "entry":
      return { ...view, entries: upsert(view.entries, event.entry, "id") };
    case "entry.removed":
      return { ...view, entries: view.entries.filter(({ id }) => id !== event.entryId) };
    case "text.delta":
    case "reasoning.delta": {
      const field = event.type === "text.delta" ? "text" : "reasoning";
      return amend(view, event.entryId, (entry) =>
        entry.type === "assistant" ? { ...entry, [field]: entry[field] + event.delta } : entry,
      );
    }
    case "cell.output":
      return amend(view, event.cellId, (entry) =>
        entry.type === "cell" && entry.cell.endedAt === null
          ? { ...entry, cell: { ...entry.cell, outputs: appendOutput(entry.cell.outputs, event.output) } }
          : entry,
      );
    case "activity":
      return { ...view, activity: event.text };
    case "usage":
      return { ...view, usage: event.usage, runUsage: event.runUsage };
    case "stall":
      return { ...view, stall: event.stall };
    case "restorable":
      return { ...view, restorable: event.restorable };
    case "approval.requested":
      return { ...view, approvals: upsert(view.approvals, event.approval, "approvalId") };
    case "approval.settled":
      return { ...view, approvals: view.approvals.filter(({ approvalId }) => approvalId !== event.approvalId) };
    case "child":
      return event.child.agentId === view.agentId
        ? { ...view, child: event.child }
        : { ...view, children: upsert(view.children, event.child, "agentId") };
    default:
      return view;
  }
}

/** Searches from the end, where nearly every change happens. */
function upsert<Item>(items: Item[], item: Item, key: keyof Item): Item[] {
  const index = items.findLastIndex((other) => other[key] === item[key]);
  return index < 0 ? [...items, item] : items.with(index, item);
}

function amend(view: ConversationView, entryId: string, change: (entry: Entry) => Entry): ConversationView {
  const index = view.entries.findLastIndex(({ id }) => id === entryId);
  const entry = view.entries[index];
  return entry ? { ...view, entries: view.entries.with(index, change(entry)) } : view;
}

export function appendOutput(outputs: Output[], output: Output): Output[] {
  const last = outputs.at(-1);
  if (output.type !== "stream") return [...outputs, output].slice(-LIVE_OUTPUTS);
  const continues = last?.type === "stream" && last.name === output.name;
  const text = applyCarriageReturns((continues ? last.text : "") + output.text).slice(-LIVE_CHARACTERS);
  return [...(continues ? outputs.slice(0, -1) : outputs), { ...output, text }].slice(-LIVE_OUTPUTS);
}

/** Keeps the last frame of each line. A final carriage return stays, since what follows decides its meaning. */
export function applyCarriageReturns(text: string): string {
  if (!text.includes("\r")) return text;
  const lines = text.split("\n").map((line) => line.split("\r").findLast((frame) => frame !== "") ?? "");
  return lines.join("\n") + (text.endsWith("\r") ? "\r" : "");
}
