import type { Log } from "../../base/log";
import type { ApprovalMode } from "../../protocol/approval";
import type { Config } from "../config/config";
import type { Sandbox } from "../sandbox/sandbox";
import { fileTools, type FileScope } from "../tools/files";
import { McpServers } from "../tools/mcp/servers";
import { Skills } from "../tools/skills/skills";
import type { Tool } from "../tools/tool";
import { webFetchTool } from "../tools/web/web-fetch";

/** The tools of one workspace. Cells and `finalize_response` are the loop's own. */
export class Toolbox {
  readonly skills: Skills;
  readonly mcp: McpServers;
  /** The paths that the file tools may touch. It follows the config and the approval mode. */
  readonly scope: FileScope;
  readonly #builtIn: Tool[];

  constructor(
    workspace: string,
    settings: { readonly config: Config; readonly approval: ApprovalMode },
    sandbox: Sandbox,
    log: Log,
    variables?: Record<string, string>,
  ) {
    this.skills = new Skills({ workspace, log });
    this.mcp = new McpServers({ servers: () => settings.config.tools.mcpServers, workspace, log, variables });
    this.scope = {
      workspace,
      dataFolders: () => settings.config.tools.dataFolders,
      get protect() {
        return settings.approval === "sandbox" ? sandbox.protection(workspace) : undefined;
      },
    };
    this.#builtIn = [...fileTools(this.scope), webFetchTool(), this.skills.tool];
  }

  async tools(signal: AbortSignal): Promise<{ tools: Tool[]; warnings: string[] }> {
    const { tools, warnings } = await this.mcp.tools(signal);
    return { tools: [...this.#builtIn, ...tools], warnings };
  }

  close(): Promise<void> {
    return this.mcp.close();
  }
}
