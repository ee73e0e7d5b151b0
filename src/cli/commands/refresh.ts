import type { Command } from "commander";
import { counted, listed } from "../../base/text";
import type { Refresh, RefreshConsents as Consents, RefreshOptions, RefreshProgress } from "../../protocol/refresh";
import type { Embedded } from "../../server/embedded";
import { confirm } from "../io/confirm";
import { EXIT, stopping } from "../io/exit";
import { describeRefresh } from "../io/refresh-text";
import { reviewing } from "../io/review";
import { print, printJson, tell } from "../io/terminal";
import {
  approvalOption,
  buildEnvOption,
  envOption,
  locateArtifact,
  locateEnvironment,
  withWorkspace,
  workspaceCommand,
  type WorkspaceOptions,
} from "./workspace-command";

type Options = WorkspaceOptions & Consents & { dryRun?: boolean; undo?: boolean; buildEnv?: boolean };

export function addRefresh(program: Command): void {
  workspaceCommand(program, "refresh [files...]", "rebuild what is stale, and say what changed")
    .option("--dry-run", "list what would run, and run nothing")
    .option("--undo", "bring back the files that the last refresh replaced")
    .addOption(envOption())
    .addOption(buildEnvOption())
    .addOption(approvalOption("`sandbox` rebuilds inside the sandbox; that or `auto` runs a record's code unasked"))
    .option("--allow-outside-writes", "run the cells that change files outside the workspace, or use the network")
    .option("--allow-model-calls", "ask the model where a cell's prompts have changed")
    .action((files: string[], { env, ...options }: Options) =>
      withWorkspace(
        options,
        (opened) => (options.undo ? undo(opened, options) : refresh(opened, files, { ...options, env })),
        reviewing(),
      ),
    );
}

async function refresh(opened: Embedded, files: string[], options: Options): Promise<void> {
  const { env, dryRun, json, allowOutsideWrites, allowModelCalls } = options;
  const request: RefreshOptions = {
    paths: await Promise.all(files.map((file) => locateArtifact(opened, file))),
    env: env && locateEnvironment(opened, env),
    dryRun,
    buildEnv: options.buildEnv,
    signal: stopping,
    onProgress: ({ done, total }: RefreshProgress) => tell(`Running cell ${done + 1} of at most ${total}`, "dim"),
  };
  let consents: Consents | null = { allowOutsideWrites, allowModelCalls };
  while (consents) {
    const result = await opened.assay.provenance.refresh({ ...request, ...consents });
    for (const warning of result.warnings) tell(`assay: ${warning}`, "yellow");
    if (json) printJson(result);
    else print(describeRefresh(result));
    if (result.files.some(({ status }) => status === "failed")) process.exitCode = EXIT.failed;
    const more: Consents | null = await askForMore(result, !json && !dryRun);
    consents = more && { ...consents, ...more };
  }
}

/** Null unless the user agrees to something. Where nobody can be asked, it names the flag. */
async function askForMore(
  { needs: { outsideEffects, modelCalls } }: Refresh,
  mayAsk: boolean,
): Promise<Consents | null> {
  const agrees = async (need: string, flag: string): Promise<boolean> => {
    if (mayAsk && process.stdin.isTTY) return confirm(`${need} Go on?`, stopping);
    tell(`assay: ${need} To allow that, pass ${flag}.`, "yellow");
    return false;
  };
  const outside = `The rest needs cells that act outside the workspace: ${listed(outsideEffects)}.`;
  const calls = `The rest needs at least ${counted(modelCalls, "call")} to a model.`;
  const more: Consents = {
    ...(outsideEffects.length > 0 && (await agrees(outside, "--allow-outside-writes")) && { allowOutsideWrites: true }),
    ...(modelCalls > 0 && (await agrees(calls, "--allow-model-calls")) && { allowModelCalls: true }),
  };
  return Object.keys(more).length > 0 ? more : null;
}

async function undo({ assay }: Embedded, { json }: Options): Promise<void> {
  const undone = await assay.provenance.undoRefresh();
  if (json) return printJson(undone);
  print(`Undid the refresh of ${listed(undone.paths)}.`);
  for (const { path, version } of undone.kept) print(`Your later edit of ${path} is kept as version ${version}.`);
}
