import type { Command } from "commander";
import { abortable } from "../../base/waiting";
import { isTooOld, OLDEST_PYTHON } from "../../protocol/environment";
import type { Embedded } from "../../server/embedded";
import { stopping } from "../io/exit";
import { print, printJson, printTable } from "../io/terminal";
import { locateEnvironment, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

export function addEnvs(program: Command): void {
  workspaceCommand(program, "envs", "list the environments and launchers that --env can name")
    .option("--use <name|path>", "make this the workspace's environment")
    .action((options: WorkspaceOptions & { use?: string }) =>
      withWorkspace(options, (opened) =>
        options.use === undefined ? list(opened, options) : use(opened, options.use, options),
      ),
    );
}

async function list({ assay }: Embedded, { json }: WorkspaceOptions): Promise<void> {
  const environments = await abortable(assay.environments.list(), stopping);
  if (json) return printJson(environments);
  printTable(
    ["NAME", "LANGUAGE", "VERSION", "INTERPRETER"],
    environments.map((it) => [
      it.name,
      it.language,
      isTooOld(it) ? `${it.version} (too old)` : (it.version ?? ""),
      it.interpreter,
    ]),
    `No environment was found. Install Python ${OLDEST_PYTHON} or later, or name a folder of them in ASSAY_ENV_ROOTS.`,
  );
}

async function use(opened: Embedded, nameOrPath: string, { json }: WorkspaceOptions): Promise<void> {
  const chosen = await abortable(opened.assay.environments.use(locateEnvironment(opened, nameOrPath)), stopping);
  if (json) return printJson(chosen);
  const language = chosen.language === "r" ? "R" : "Python";
  print(`${language} cells in this workspace now run on ${chosen.name} (${chosen.interpreter}).`);
}
