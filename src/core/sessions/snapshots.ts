import { randomUUID } from "node:crypto";
import { z } from "zod";
import { AssayError } from "../../base/errors";
import type { AgentKey } from "../../protocol/agent";
import { ROLES, textOf, withoutRuntimeContext, type Message } from "../../protocol/message";
import { rootAgentId } from "../../base/root-agent";
import { storedUsage, type Usage } from "../../protocol/usage";
import { toJsonText } from "../agent/run-context";
import type { Store } from "../store/store";
import { trim } from "./archive";

const TITLE_CHARACTERS = 80;

/** A copy of a session. Times are ISO 8601. */
export interface SessionSnapshot {
  key: string;
  title: string;
  messages: Message[];
  metadata: Record<string, unknown>;
  createdAt: string;
  updatedAt: string;
  /** In an export of a compacted session: what the model has in place of the first `messages` messages. */
  summary?: { messages: number; text: string };
  /** In an export of a session whose cost is known. */
  usage?: Usage;
}

const metadataSchema = z.record(z.string(), z.unknown());
const time = z.string().refine((text) => !Number.isNaN(Date.parse(text)), "expected a time");
const amount = z.number().nonnegative();
const snapshotSchema = z.object({
  key: z.string().min(1).optional(),
  title: z.string().nullish(),
  messages: z.array(z.unknown()),
  metadata: metadataSchema.nullish(),
  createdAt: time.nullish(),
  updatedAt: time.nullish(),
  summary: z.object({ messages: z.int().nonnegative(), text: z.string() }).optional(),
  usage: z.record(z.string(), amount.nullable()).optional(),
});
const markerSchema = z.object({ sources: z.array(z.string()), suffix: z.string() }).optional();

export function rootOf(sessionKey: string): AgentKey {
  return { sessionKey, agentId: rootAgentId(sessionKey) };
}

/** As people see it: without the blocks of context providers. */
export function readSnapshot(store: Store, key: string): SessionSnapshot | null {
  const exported = exportSnapshot(store, key);
  if (!exported) return null;
  const { summary, usage, ...snapshot } = exported;
  return { ...snapshot, messages: snapshot.messages.map(withoutRuntimeContext) };
}

/** With all that it takes to give the model the same history again. */
export function exportSnapshot(store: Store, key: string): SessionSnapshot | null {
  const record = store.sessions.get(key);
  if (!record) return null;
  const { title, metadata, createdAt, updatedAt, usage } = record;
  const rows = store.transcript.messages(rootOf(key));
  const summary = store.transcript.summary(rootOf(key));
  return {
    key,
    title,
    messages: rows.map(({ message }) => message),
    metadata,
    createdAt,
    updatedAt,
    ...(usage.totalTokens > 0 && usage.costUsd !== null && { usage }),
    ...(summary && {
      summary: { messages: rows.filter(({ seq }) => seq <= summary.throughSeq).length, text: summary.text },
    }),
  };
}

/** Appends another program's transcript: all of it, or nothing. */
export function ingest(
  store: Store,
  key: string,
  given: unknown,
  options: { metadata?: unknown; source?: string },
): void {
  const now = new Date().toISOString();
  const { source } = options;
  const metadata = parse(metadataSchema, copy(options.metadata ?? {}, "The metadata"), "metadata");
  const messages = parse(z.array(z.unknown()), copy(given, "The messages"), "list of messages").map((item, index) => {
    const { runtimeContext, ...message } = parseMessage(item, index);
    return { ...(source !== undefined && { source }), timestamp: now, ...message };
  });
  store.write(() => {
    append(store, key, messages, metadata);
    trim(store, rootOf(key));
  });
}

/** Stores an export under a key that has no messages. Returns that key. */
export function restoreSnapshot(store: Store, given: unknown, target: string | undefined): string {
  const snapshot = parse(snapshotSchema, copy(given, "The snapshot"), "snapshot");
  const messages = snapshot.messages.map(parseMessage);
  for (const message of messages) parse(markerSchema, message.runtimeContext, "runtimeContext");
  const key = target ?? snapshot.key;
  if (key === undefined)
    throw new AssayError("usage.snapshot", "The snapshot has no key.", { remedy: "Give a sessionKey." });
  const root = rootOf(key);

  store.write(() => {
    if (store.transcript.seqBeforeLatest(root, 0) !== undefined) {
      throw new AssayError("usage.not-empty", `The session "${key}" is not empty.`, {
        remedy: "Clear it, or restore under another key.",
      });
    }
    append(store, key, messages, snapshot.metadata ?? {});
    const { title, createdAt, updatedAt, summary } = snapshot;
    const now = new Date().toISOString();
    if (title) store.sessions.rename(key, title);
    // Replies were paid for, even where the export does not say how much.
    const paid = messages.some(({ role, assay }) => role === "assistant" && !assay);
    store.sessions.spend(key, storedUsage(snapshot.usage ?? { costUsd: paid ? null : 0 }));
    store.sessions.setTimes(key, createdAt ?? now, updatedAt ?? now);
    const throughSeq =
      summary && store.transcript.seqBeforeLatest(root, Math.max(0, messages.length - summary.messages));
    store.transcript.setSummary(root, summary ? { throughSeq: throughSeq ?? 0, text: summary.text } : null);
    trim(store, root);
  });
  return key;
}

export function titleOf(text: string): string {
  const [line = ""] = text
    .trim()
    .slice(0, 4 * TITLE_CHARACTERS)
    .split(/[\r\n]/);
  return line.length > TITLE_CHARACTERS ? `${line.slice(0, TITLE_CHARACTERS - 1).toWellFormed()}…` : line;
}

function append(store: Store, key: string, messages: Message[], metadata: Record<string, unknown>): void {
  const root = rootOf(key);
  store.sessions.touch(key);
  store.sessions.choose(key, "metadata", { ...store.sessions.get(key)?.metadata, ...metadata });
  for (const message of messages) store.transcript.append(root, { entryId: randomUUID(), message, view: null });
  const first = messages.find(({ role, assay }) => role === "user" && !assay);
  if (first) store.sessions.nameIfUntitled(key, titleOf(textOf(withoutRuntimeContext(first))));
}

function parseMessage(item: unknown, index: number): Message {
  const refuse = (problem: string, remedy: string): never => {
    throw new AssayError("usage.message", `Message ${index + 1} ${problem}, so nothing was stored.`, { remedy });
  };
  if (!metadataSchema.safeParse(item).success) refuse("is not an object", "Give each a role and a content.");
  const message = item as Partial<Message>;
  const roles = `Use one of: ${ROLES.join(", ")}.`;
  if (!message.role) refuse("must include a role", roles);
  if (!ROLES.some((role) => role === message.role))
    refuse(`has the unsupported message role ${JSON.stringify(message.role)}`, roles);
  if (message.content === undefined && !message.tool_calls) refuse("must include content", 'Give "" if it has none.');
  return message as Message;
}

function copy(value: unknown, what: string): unknown {
  return JSON.parse(toJsonText(value, what));
}

function parse<Schema extends z.ZodType>(schema: Schema, value: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new AssayError(
    "usage.snapshot",
    `This is not a valid ${what}, so nothing was stored. ${z.prettifyError(parsed.error)}`,
    { remedy: "Correct that, or export the session again." },
  );
}
