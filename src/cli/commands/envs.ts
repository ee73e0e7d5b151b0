import type { Command } from "commander";
import { abortable } from "../../sdk/command-line";
import { isTooOld, OLDEST_PYTHON, type Workbench } from "../../sdk/workbench";
import { locateEnvironment } from "../paths";
import { stopping } from "../stopping";
import { print, printJson, printTable } from "../terminal";
import { withWorkbench, workspaceCommand, type WorkspaceOptions } from "../workspace-command";

export function addEnvs(program: Command): void {
  workspaceCommand(program, "envs", "list the environments and launchers that --env can name")
    .option("--use <name|path>", "make this the workspace's environment")
    .action((options: WorkspaceOptions & { use?: string }) =>
      withWorkbench(options, (workbench) =>
        options.use === undefined ? list(workbench, options) : use(workbench, options.use, options),
      ),
    );
}

async function list({ assay }: Workbench, { json }: WorkspaceOptions): Promise<void> {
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

async function use(workbench: Workbench, nameOrPath: string, { json }: WorkspaceOptions): Promise<void> {
  const chosen = await abortable(workbench.assay.environments.use(locateEnvironment(workbench, nameOrPath)), stopping);
  if (json) return printJson(chosen);
  const language = chosen.language === "r" ? "R" : "Python";
  print(`${language} cells in this workspace now run on ${chosen.name} (${chosen.interpreter}).`);
}
