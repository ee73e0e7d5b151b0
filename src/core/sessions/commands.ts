import { randomUUID } from "node:crypto";
import { messageOf } from "../../base/errors";
import { bulleted, code } from "../../base/text";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import { withBlocks, type ContextBlock } from "../../protocol/message";
import { formatCost, NO_USAGE } from "../../protocol/usage";
import { report, type Ending, type Run } from "../agent/run";
import { sameEnvironment } from "../environments/identity";
import { selectorFor } from "../models/selector";
import { clearSession } from "./clearing";
import type { Session } from "./session";

interface Command {
  name: string;
  usage: string;
  description: string;
  run(session: Session, argument: string, run: Run): Reply | Promise<Reply>;
}

/** Markdown for the user, perhaps with something for the model. */
type Reply = string | { content: string; block: ContextBlock };

export interface CommandCall {
  command: Command;
  text: string;
  argument: string;
}

export const COMMANDS: readonly Command[] = [
  {
    name: "help",
    usage: "",
    description: "List these commands",
    run: () =>
      bulleted(COMMANDS.map(({ name, usage, description }) => `${code(`/${name} ${usage}`.trim())}: ${description}`)),
  },
  {
    name: "new",
    usage: "",
    description: "Start this session afresh; its messages move to the memory history",
    run: startAfresh,
  },
  {
    name: "model",
    usage: "[NAME | default]",
    description: "Show or change this session's model or preset",
    run: model,
  },
  { name: "env", usage: "[NAME | PATH]", description: "Show or change this session's environment", run: environment },
  { name: "skill", usage: "[NAME]", description: "List the skills, or give one to the model", run: skill },
  {
    name: "memory",
    usage: "[add TEXT]",
    description: "Show what is remembered across sessions, or add to it",
    run: memory,
  },
  {
    name: "status",
    usage: "",
    description: "Show the model, the environment, the kernels, the tokens used and their cost",
    run: status,
  },
  {
    name: "compact",
    usage: "",
    description: "Give the model a summary in place of the messages so far",
    run: summarise,
  },
];

/** Anything else that begins with a slash, such as a path, is a message for the model. */
export function parseCommand(text: string): CommandCall | null {
  const [, name = "", argument = ""] = /^\s*\/(\w+)(?:\s(.*))?$/s.exec(text) ?? [];
  const command = COMMANDS.find((known) => known.name === name.toLowerCase());
  return command ? { command, text, argument: argument.trim() } : null;
}

/** Stores the command and its reply. The model sees only a command that has a block for it. A refusal is a reply too. */
export async function runCommand(
  session: Session,
  run: Run,
  { command, text, argument }: CommandCall,
): Promise<Ending> {
  const { transcript } = session.root;
  let reply: Reply;
  try {
    reply = await command.run(session, argument, run);
  } catch (error) {
    run.signal.throwIfAborted();
    reply = messageOf(error);
  }
  const { content, block } = typeof reply === "string" ? { content: reply, block: undefined } : reply;
  const asked = { role: "user", content: text } as const;
  const entryId = randomUUID();
  transcript.append({ message: block ? withBlocks(asked, [block]) : { ...asked, assay: "command" } });
  transcript.append({ entryId, message: { role: "assistant", content, assay: "command" } });
  await run.observe?.({ type: "text.delta", entryId, delta: content, iteration: 0 });
  await report(run, transcript, { type: "text.completed", content, iteration: 0 });
  return { stopReason: "completed", content };
}

async function startAfresh(session: Session): Promise<string> {
  await clearSession(session.root, { archive: true });
  return "New session started. The earlier messages are in the memory history, and the next cell gets a new kernel.";
}

async function summarise({ root }: Session, _argument: string, run: Run): Promise<string> {
  const summary = await root.compact(run, { messages: 0 });
  return summary ? `The model now has this summary:\n\n${summary}` : "There is nothing to summarise.";
}

async function model(session: Session, name: string): Promise<string> {
  const { models, settings } = session.services;
  if (name) {
    const named = name !== "default" || Object.hasOwn(settings.config.modelPresets, name);
    session.setModel(named ? selectorFor(name, settings.config) : null);
    return `This session now uses ${describeModel(session)}.`;
  }
  const choices = (await models.choices()).map(({ label, destination }) => `${code(label)}, on ${destination}`);
  return `Model: ${describeModel(session)}\n\n${bulleted(choices)}`.trim();
}

async function environment(session: Session, name: string, { signal }: Run): Promise<string> {
  const { environments } = session.services;
  if (name) {
    const chosen = await environments.resolve(name, signal);
    session.selection.choose(chosen);
    return `${LANGUAGE_NAMES[chosen.language]} cells now run on ${code(chosen.name)}. Variables do not carry over to another environment.`;
  }
  const selection = await session.selection.current(signal);
  const rows = (await environments.list({ signal })).map((known) => {
    const mark = sameEnvironment(known, selection[known.language]) ? " (selected)" : "";
    return `${code(known.name)}${mark}: ${code(known.interpreter)}`;
  });
  return `Environment: ${selection.python ? code(selection.python.name) : "none"}\n\n${bulleted(rows)}`.trim();
}

async function skill({ services }: Session, name: string): Promise<Reply> {
  const { skills } = services.toolbox;
  if (name) {
    const block = { source: "skill", content: `The user loaded the skill ${name}:\n\n${await skills.load(name)}` };
    return { content: `The model now has the skill ${code(name)}.`, block };
  }
  const known = await skills.list();
  return bulleted(known.map((row) => `${code(row.name)}: ${row.description}`)) || "There are no skills.";
}

function memory({ services }: Session, argument: string): string {
  const known = services.memory.read();
  if (argument === "") return known.trim() || "The memory is empty. Add to it with `/memory add TEXT`.";
  const added = /^add\s+(.+)$/s.exec(argument)?.[1];
  if (added === undefined) return "Use `/memory` to see the memory, or `/memory add TEXT` to add to it.";
  services.memory.write(`${known}${known === "" || known.endsWith("\n") ? "" : "\n"}- ${added}\n`);
  return "Remembered for every session of this workspace.";
}

async function status(session: Session, _argument: string, { signal }: Run): Promise<string> {
  const { root, services, key } = session;
  const { python, r } = await session.selection.current(signal);
  const { totalTokens, cachedTokens, costUsd } = services.store.sessions.get(key)?.usage ?? NO_USAGE;
  const kernels = root.runner.slots.flatMap(({ kernel }) => {
    if (!kernel) return [];
    const { language, environment: reported, ordinal } = kernel.generation;
    return `${LANGUAGE_NAMES[language]} ${reported.version} on ${code(reported.environmentName)} (generation ${ordinal})`;
  });
  return bulleted([
    `Session: ${code(key)}, ${root.transcript.messages().length} messages`,
    `Model: ${describeModel(session)}`,
    `Environment: ${python ? `${code(python.name)}, ${code(python.interpreter)}` : "none"}${r ? `; R from ${code(r.name)}` : ""}`,
    `Kernels: ${kernels.join("; ") || "none running"}`,
    `Approval: ${services.settings.approval}`,
    `Tokens: ${totalTokens}, of which ${cachedTokens} were read from the provider's cache`,
    `Estimated cost: ${formatCost(costUsd)}`,
  ]);
}

function describeModel(session: Session): string {
  try {
    const { model: name, modelPreset, destination } = session.model().info;
    return `${code(name)}${modelPreset ? ` (preset ${code(modelPreset)})` : ""}, on ${destination}`;
  } catch (error) {
    return `none. ${messageOf(error)}`;
  }
}
