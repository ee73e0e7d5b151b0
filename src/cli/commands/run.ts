import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { AssayError } from "../../base/errors";
import type { Assay, RunOptions, RunResult } from "../../sdk";
import type { Embedded } from "../../server/embedded";
import { EXIT, stopping } from "../io/exit";
import { readInput } from "../io/files";
import { log, tell } from "../io/terminal";
import { ApprovalPrompt } from "../run/approval-prompt";
import { readContext } from "../run/context";
import { asEvents, asJson, asText } from "../run/formats";
import { Progress } from "../run/progress";
import { approvalOption, envOption, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

interface Options extends WorkspaceOptions {
  session: string;
  model?: string;
  preset?: string;
  context?: string;
  image?: string[];
  restore?: boolean;
  events?: boolean;
}

const UNFINISHED: Partial<Record<RunResult["stopReason"], string>> = {
  max_turns: "The run reached its limit of turns (max_turns). Ask it to go on, or raise agents.defaults.maxTurns.",
  no_progress: "The run stopped because it was getting nowhere (no_progress).",
  budget: "The run spent its budget (budget). To allow more, raise limits.runUsd or limits.treeTokens.",
  cancelled: "The run was cancelled.",
};

export function addRun(program: Command): void {
  workspaceCommand(program, "run", "ask the agent, or give it a slash command such as /help")
    .argument("<prompt...>", "the message, or - to read it from standard input")
    .option("--session <key>", "the conversation to start or continue", "cli:default")
    .addOption(envOption())
    .option("--model <model>", "a model, such as openai/gpt-4.1")
    .option("--preset <name>", "one of the config's modelPresets, in place of --model")
    .addOption(approvalOption("ask before each cell, run cells in a sandbox, or run them unasked"))
    .option("--context <file>", "put a text or .json file in the kernel as `context`; - is standard input")
    .option("--image <file>", "attach an image; may be repeated", (file, files: string[] | undefined) => [
      ...(files ?? []),
      resolve(file),
    ])
    .option("--restore", "first load the variables of the session's last checkpoint")
    .addOption(new Option("--events", "print stream events as JSON lines").conflicts("json"))
    .action(run);
}

async function run(words: string[], options: Options): Promise<void> {
  const prompt = await readPrompt(words.join(" "), options);
  const runOptions: RunOptions = {
    sessionKey: options.session,
    channel: "cli",
    context: options.context === undefined ? undefined : await readContext(options.context),
    media: options.image,
    model: options.model,
    modelPreset: options.preset,
    signal: stopping,
  };
  const progress = new Progress({ sessionKey: options.session, showsWork: !options.json && !options.events });
  let offersSandbox = (): Promise<boolean> => Promise.resolve(false);
  const approvals = new ApprovalPrompt(progress, () => offersSandbox());
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;

  const converse = async ({ assay, client }: Embedded): Promise<void> => {
    offersSandbox = async () =>
      (await client.request("session/settings", { sessionKey: options.session })).approval === "ask" &&
      client.request("workspace/hasSandbox", {});
    client.subscribe((event) => progress.show(event));
    if (canAsk) progress.offerRetry(() => client.request("session/retry", { sessionKey: options.session }));
    if (options.restore) await restore(assay, options.session);
    const present = options.json ? asJson : options.events ? asEvents : asText;
    const { stopReason } = await present({ assay, client, prompt, runOptions, progress }).finally(() =>
      client.caughtUp().finally(() => progress.end()),
    );
    if (stopping.aborted || stopReason === "completed" || stopReason === "submitted") return;
    log.warn(UNFINISHED[stopReason] ?? `The run ended as ${stopReason}.`);
    process.exitCode = EXIT.failed;
  };
  await withWorkspace(options, converse, {
    model: options.model,
    modelPreset: options.preset,
    handlers: canAsk ? { "approval/ask": (approval, { signal }) => approvals.ask(approval, signal) } : {},
  });
}

async function restore(assay: Assay, sessionKey: string): Promise<void> {
  const { restored, missing } = await assay.kernels.restore({ sessionKey, signal: stopping });
  tell(`[restored] ${restored.join(", ") || "no variables"}`, "dim");
  for (const { name, reason } of missing) tell(`[not restored] ${name}: ${reason}`, "yellow");
}

async function readPrompt(text: string, { context, model, preset }: Options): Promise<string> {
  const refuse = (problem: string, remedy: string): AssayError => new AssayError("usage.run", problem, { remedy });
  if (model !== undefined && preset !== undefined) {
    throw refuse("--model and --preset are mutually exclusive.", "Give one of them.");
  }
  if (text === "-" && context === "-") {
    throw refuse("Standard input cannot be both the prompt and the context.", "Put one of them in a file.");
  }
  const prompt = text === "-" ? await readInput("-") : text;
  if (prompt.trim() === "") throw refuse("The prompt is empty.", 'Ask something: assay run "Which year was wettest?"');
  return prompt;
}
