import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ClientOptions } from "../../client/client";
import type { ApprovalMode } from "../../protocol/approval";
import { type Embedded, openEmbedded } from "../../server/embedded";
import { stopping } from "../io/exit";
import { log } from "../io/terminal";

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

export function buildEnvOption(): Option {
  return new Option("--build-env", "build the recorded environment in Assay's folder, with uv or micromamba").conflicts(
    "env",
  );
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

// A relative path on the command line starts at the workspace, unless only the current folder has it.

/** An artifact counts as in the workspace also when its file is gone. */
export async function locateArtifact({ assay, client }: Embedded, file: string): Promise<string> {
  return (await assay.provenance.versions(file)).length > 0 ? file : locate(client.workspace.folder, file);
}

/** A name stays a name. */
export function locateEnvironment({ client }: Embedded, env: string): string {
  return basename(env) === env ? env : locate(client.workspace.folder, env);
}

function locate(workspace: string, path: string): string {
  return !existsSync(resolve(workspace, path)) && existsSync(path) ? resolve(path) : path;
}

/** `--version` is the program's own. */
export function versionOption(): Option {
  return new Option("--at <version>", "a version's number (default: the one on disk, else the last)").argParser(count);
}

export function count(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}
