import { type Command, Option } from "commander";
import type { ClientOptions } from "../client/client";
import type { ApprovalMode } from "../protocol/approval";
import { type Embedded, openEmbedded } from "../server/embedded";
import { locateEnvironment } from "./paths";
import { stopping } from "./stopping";
import { log } from "./terminal";

export interface WorkspaceOptions {
  config?: string;
  workspace?: string;
  json?: boolean;
  env?: string;
  approval?: ApprovalMode;
}

/** Adds a command that takes `--workspace`, `--config` and, unless told otherwise, `--json`. */
export function workspaceCommand(parent: Command, usage: string, description: string, { json = true } = {}): Command {
  const command = parent
    .command(usage)
    .description(description)
    .option("--workspace <folder>", "the folder to work in (default: the config's, or else the current one)")
    .option("--config <file>", "the config file (default: config.json in ASSAY_HOME)");
  return json ? command.option("--json", "print the result as JSON") : command;
}

export function envOption(): Option {
  return new Option("--env <name|path>", "an environment, an interpreter or a launcher");
}

export function approvalOption(description: string): Option {
  return new Option("--approval <mode>", description).choices(["ask", "sandbox", "auto"]);
}

/** Opens the workspace for `use`, and ends every kernel and server afterwards. */
export async function withWorkspace<T>(
  { workspace, config, env, approval }: WorkspaceOptions,
  use: (opened: Embedded) => T | Promise<T>,
  more: Partial<ClientOptions> = {},
): Promise<T> {
  const opened = await openEmbedded({ workspace, configPath: config, approval, log, ...more });
  const { client, assay } = opened;
  try {
    for (const notice of client.workspace.notices) log.warn(notice);
    if (env !== undefined)
      await client.request("client/pinEnvironment", { nameOrPath: locateEnvironment(opened, env) });
    stopping.throwIfAborted();
    return await use(opened);
  } finally {
    await assay.close();
    await client.caughtUp();
  }
}
