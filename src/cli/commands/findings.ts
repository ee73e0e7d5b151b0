import type { Command } from "commander";
import { printJson, printTable, tell } from "../io/terminal";
import { withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

interface Options extends WorkspaceOptions {
  dismiss?: string[];
  restore?: string[];
}

export function addFindings(program: Command): void {
  workspaceCommand(program, "findings", "list what Assay has noticed about the data in this workspace's cells")
    .option("--dismiss <id...>", "never say these again")
    .option("--restore <id...>", "take back a dismissal")
    .action((options: Options) =>
      withWorkspace(options, ({ assay: { findings } }) => {
        const { dismiss = [], restore = [] } = options;
        for (const id of dismiss) {
          findings.dismiss(id);
          tell(`Dismissed ${id}. "assay findings --restore ${id}" takes that back.`);
        }
        for (const id of restore) {
          findings.restore(id);
          tell(`Restored ${id}.`);
        }
        if (options.json) return printJson(findings.list());
        if (dismiss.length + restore.length > 0) return;
        printTable(
          ["ID", "KIND", "LINE", "FINDING"],
          findings.list().map(({ id, kind, line, message, dismissed }) => {
            return [id, kind, String(line), dismissed ? `(dismissed) ${message}` : message];
          }),
          "Assay has noticed nothing here.",
        );
      }),
    );
}
