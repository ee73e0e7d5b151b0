import type { Command } from "commander";
import { approvalOption, envOption, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

export function addMcp(program: Command): void {
  const description = "serve the kernel, the environments and provenance to another agent, over standard streams";
  workspaceCommand(program, "mcp", description, { json: false })
    .option("--session <key>", "the session that records the cells", "mcp:default")
    .addOption(envOption())
    .addOption(approvalOption("sandbox runs the client's cells in a sandbox; asking is left to the client"))
    .action(async (options: WorkspaceOptions & { session: string }) => {
      const { serve } = await import("../mcp/server");
      await withWorkspace(options, ({ assay }) => serve(assay, options.session));
    });
}
