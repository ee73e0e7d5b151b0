import type { Command } from "commander";
import { printJson, printTable } from "../io/terminal";
import { withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

export function addGenerations(program: Command): void {
  workspaceCommand(program, "generations", "list the kernels that have run in this workspace")
    .option("--session <key>", "only those of one session")
    .action((options: WorkspaceOptions & { session?: string }) =>
      withWorkspace(options, ({ assay }) => {
        const generations = assay.provenance.generations({ sessionKey: options.session });
        if (options.json) return printJson(generations);
        printTable(
          ["GENERATION", "SESSION", "AGENT", "RUNTIME", "ENVIRONMENT", "STARTED", "ENDED"],
          generations.map(({ generationId, sessionKey, parentAgentId, environment, startedAt, endedReason }) => [
            generationId,
            sessionKey,
            parentAgentId === null ? "root" : "child",
            `${environment.runtime} ${environment.version}`,
            environment.environmentName,
            startedAt,
            endedReason ?? "live",
          ]),
          "No kernel has run here yet.",
        );
      }),
    );
}
