import { isJsonObject } from "../content";
import type { ToolCallFragment } from "./chunk";

export interface AssembledCall {
  index: number | undefined;
  /** Empty when the server gave none. */
  id: string;
  name: string;
  arguments: string;
  extraContent: Record<string, unknown> | undefined;
}

/**
 * Adds a fragment to the call that it continues, or starts a new call. Servers leave out the index or the id, give
 * every call the same one, or repeat the name in each fragment, so no one field decides.
 */
export function addFragment(calls: AssembledCall[], fragment: ToolCallFragment): void {
  const written = fragment.function?.arguments ?? "";
  const next: AssembledCall = {
    index: fragment.index ?? undefined,
    id: fragment.id ?? "",
    name: fragment.function?.name ?? "",
    arguments: typeof written === "string" ? written : JSON.stringify(written),
    extraContent: fragment.extra_content ?? undefined,
  };
  const call = latestMatch(calls, next);
  if (!call || startsAnother(call, next)) {
    if (next.id || next.name || next.arguments) calls.push(next);
    return;
  }
  call.id ||= next.id;
  if (call.name !== next.name) call.name += next.name;
  call.arguments += next.arguments;
  call.extraContent ??= next.extraContent;
}

function latestMatch(calls: AssembledCall[], { index, id }: AssembledCall): AssembledCall | undefined {
  const candidates = index === undefined ? calls : calls.filter((call) => call.index === index);
  return (id ? candidates.findLast((call) => call.id === id) : undefined) ?? candidates.at(-1);
}

function startsAnother(call: AssembledCall, next: AssembledCall): boolean {
  if (!call.name || !next.name) return false;
  if (call.id && next.id && call.id !== next.id) return true;
  if (call.name !== next.name) return !continuesName(call, next);
  const unlabelled = next.index === undefined && !next.id;
  // One object after another, even when the first is not valid JSON.
  if (unlabelled && call.arguments.trimEnd().endsWith("}") && next.arguments.startsWith("{")) return true;
  return (unlabelled || next.arguments.trim() !== "") && isJsonObject(call.arguments);
}

/** A name can arrive in pieces too: before any arguments, and for a call that its id and index have announced. */
function continuesName(call: AssembledCall, next: AssembledCall): boolean {
  return call.arguments === "" && call.id !== "" && next.index !== undefined;
}
