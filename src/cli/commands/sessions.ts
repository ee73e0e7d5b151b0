import { basename } from "node:path";
import type { Command } from "commander";
import { AssayError } from "../../base/errors";
import { counted } from "../../base/text";
import { textOf } from "../../protocol/message";
import type { Assay, SessionSnapshot } from "../../sdk";
import { adoptWorkspace } from "../../server/embedded";
import { badInput, parseJson, readInput, writeOutputFile } from "../io/files";
import { print, printJson, printTable } from "../io/terminal";
import { withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

export function addSessions(program: Command): void {
  const sessions = program.command("sessions").description("list, show, export, import, delete or adopt conversations");
  workspaceCommand(sessions, "list", "list the sessions of this workspace").action(list);
  workspaceCommand(sessions, "show <key>", "print a session's messages").action(show);
  workspaceCommand(sessions, "export <key>", "print a session as JSON that import takes")
    .option("--output <file>", "write it to a file")
    .action(exportSession);
  workspaceCommand(sessions, "import <file>", "store an exported session, or a list of messages; - is standard input")
    .option("--session <key>", "the key to store it under (default: the one that it was exported with)")
    .action(importSession);
  workspaceCommand(sessions, "delete <key>", "delete a session and its checkpoints").action(deleteSession);
  workspaceCommand(sessions, "adopt <old-path>", "take over the sessions of a workspace that has moved").action(adopt);
}

function list(options: WorkspaceOptions): Promise<void> {
  return withWorkspace(options, ({ assay }) => {
    const rows = assay.sessions.list();
    if (options.json) return printJson(rows);
    const cells = rows.map(({ key, updatedAt, title }) => [key, updatedAt, title]);
    printTable(["KEY", "UPDATED", "TITLE"], cells, "This workspace has no sessions yet.");
  });
}

function show(key: string, options: WorkspaceOptions): Promise<void> {
  return withWorkspace(options, ({ assay }) => {
    const snapshot = assay.sessions.get(key);
    if (!snapshot) throw unknownSession(key);
    if (options.json) return printJson(snapshot);
    for (const message of snapshot.messages) {
      const calls = Array.isArray(message.tool_calls) ? message.tool_calls.map((call) => JSON.stringify(call)) : [];
      print([`[${message.role}]`, textOf(message), ...calls].filter(Boolean).join("\n") + "\n");
    }
  });
}

function exportSession(key: string, options: WorkspaceOptions & { output?: string }): Promise<void> {
  return withWorkspace(options, async ({ assay }) => {
    const snapshot = assay.sessions.export(key);
    if (!snapshot) throw unknownSession(key);
    const { output } = options;
    if (output === undefined) return printJson(snapshot);
    await writeOutputFile(output, `${JSON.stringify(snapshot, null, 2)}\n`);
  });
}

async function importSession(file: string, options: WorkspaceOptions & { session?: string }): Promise<void> {
  const text = await readInput(file);
  const lines = (): string[] => text.split("\n").filter((line) => line.trim() !== "");
  const content = /\.(jsonl|ndjson)$/i.test(file)
    ? lines().map((line) => parseJson(line, file))
    : parseJson(text, file);
  await withWorkspace(options, async ({ assay }) => {
    const stored = await store(assay, content, file, options.session);
    if (options.json) return printJson(stored);
    print(`${stored.key} now has ${counted(stored.messages.length, "message")}.`);
  });
}

/** The SDK checks the content before it stores any of it. */
async function store(assay: Assay, content: unknown, file: string, sessionKey?: string): Promise<SessionSnapshot> {
  if (!Array.isArray(content)) return assay.sessions.restore(content as SessionSnapshot, { sessionKey });
  if (sessionKey === undefined)
    throw badInput(file, "is a list of messages, and names no session", "Add --session KEY.");
  return assay.sessions.ingest(sessionKey, content as SessionSnapshot["messages"], { source: basename(file) });
}

function deleteSession(key: string, options: WorkspaceOptions): Promise<void> {
  return withWorkspace(options, async ({ assay }) => {
    if (!(await assay.sessions.delete(key))) throw unknownSession(key);
    if (options.json) printJson({ key, deleted: true });
    else print(`Deleted ${key}.`);
  });
}

async function adopt(from: string, options: WorkspaceOptions): Promise<void> {
  const adoption = await adoptWorkspace(options.workspace ?? ".", from);
  if (options.json) return printJson(adoption);
  print(`This workspace now has the sessions of ${from}. Reload any window that has it open.`);
  if (adoption.replaced !== null) print(`To undo this: assay sessions adopt ${basename(adoption.replaced)}`);
}

function unknownSession(key: string): AssayError {
  return new AssayError("cli.session", `This workspace has no session ${JSON.stringify(key)}.`, {
    remedy: '"assay sessions list" shows those that it has.',
  });
}
