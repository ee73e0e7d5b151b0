import { type Command, Option } from "commander";
import type { ApprovalMode } from "../protocol/approval";
import { Workbench } from "../sdk/workbench";
import { locateEnvironment } from "./paths";
import { stopping } from "./stopping";
import { log } from "./terminal";

type OpenOptions = Parameters<typeof Workbench.open>[0];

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
export async function withWorkbench<T>(
  { workspace, config, env, approval }: WorkspaceOptions,
  use: (workbench: Workbench) => T | Promise<T>,
  more: OpenOptions = {},
): Promise<T> {
  const workbench = await Workbench.open({ workspace, configPath: config, approval, log, ...more });
  try {
    for (const notice of workbench.notices) log.warn(notice);
    if (env !== undefined) await workbench.pinEnvironment(locateEnvironment(workbench, env));
    stopping.throwIfAborted();
    return await use(workbench);
  } finally {
    await workbench.assay.close();
  }
}
