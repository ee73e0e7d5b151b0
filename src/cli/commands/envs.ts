import type { Command } from "commander";
import { abortable } from "../../sdk/command-line";
import { isTooOld, OLDEST_PYTHON } from "../../sdk/workbench";
import { stopping } from "../stopping";
import { printJson, printTable } from "../terminal";
import { withWorkbench, workspaceCommand, type WorkspaceOptions } from "../workspace-command";

export function addEnvs(program: Command): void {
  workspaceCommand(program, "envs", "list the environments and launchers that --env can name").action(
    (options: WorkspaceOptions) =>
      withWorkbench(options, async ({ assay }) => {
        const environments = await abortable(assay.environments.list(), stopping);
        if (options.json) return printJson(environments);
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
      }),
  );
}
