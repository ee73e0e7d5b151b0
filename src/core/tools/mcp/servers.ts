import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Tool as RemoteTool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { truncate } from "../../../base/text";
import type { Config } from "../../config/config";
import type { Tool } from "../tool";
import { asToolResult, asValue, succeeded } from "./results";
import { McpServer } from "./server";

/** OpenAI takes 128 tools in a request, and Assay has some of its own. */
const MAX_OFFERED = 112;
const MAX_NAME_CHARS = 64;
const MAX_DESCRIPTION_CHARS = 2000;

interface Options {
  /** Read at each use, so that a reloaded config counts at once. */
  servers: () => Config["tools"]["mcpServers"];
  workspace: string;
  log: Log;
  /** In place of this process's. A server inherits only the few that every program needs. */
  variables?: Record<string, string> | undefined;
}

/** The configured MCP servers. Each is started at first use. */
export class McpServers {
  readonly #options: Options;
  readonly #servers = new Map<string, McpServer>();
  readonly #retired: Promise<void>[] = [];
  #closed = false;
  #toldOfExcess = false;

  constructor(options: Options) {
    this.#options = options;
  }

  /** A server that is slow or dead costs one bounded wait and gives one warning. Rejects only for the signal. */
  async tools(signal: AbortSignal): Promise<{ tools: Tool[]; warnings: string[] }> {
    const offers = await Promise.all(
      this.#current().map(async (server) => ({ server: server.name, ...(await server.offer(signal)) })),
    );
    const warnings = offers.flatMap(({ warning }) => warning ?? []);
    const total = offers.reduce((sum, { tools }) => sum + tools.length, 0);
    if (total > MAX_OFFERED && !this.#toldOfExcess) {
      this.#toldOfExcess = true;
      warnings.push(`The model is offered ${MAX_OFFERED} of the ${total} MCP tools. host.mcp.call reaches them all.`);
    }
    // The shortest lists go first, so that one long list does not crowd out the other servers.
    const tools = offers
      .sort((a, b) => a.tools.length - b.tools.length)
      .flatMap(({ server, tools }) => tools.map((tool) => this.#adapt(server, tool)));
    return { tools: tools.slice(0, MAX_OFFERED), warnings };
  }

  /** The model's name for a tool: one that every provider takes, and that no other tool has. */
  nameOf(server: string, tool: string): string {
    const name = `mcp__${server}__${tool}`;
    if (/^[\w-]+$/.test(name) && name.length <= MAX_NAME_CHARS && !/__|_$/.test(server)) return name;
    const hash = createHash("sha256")
      .update(JSON.stringify([server, tool]))
      .digest("hex")
      .slice(0, 8);
    return `${name.replace(/[^\w-]/g, "_").slice(0, MAX_NAME_CHARS - hash.length - 1)}_${hash}`;
  }

  /** For `host.mcp.call`. Approval is the caller's to get. */
  async call(server: string, tool: string, args: unknown, signal: AbortSignal): Promise<unknown> {
    const result = await this.#named(server).call(tool, parseArguments(tool, args), signal);
    return asValue(succeeded(result, `${server}: ${tool}`));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#current();
    await Promise.all(this.#retired);
  }

  #adapt(server: string, { name, description, title, inputSchema }: RemoteTool): Tool {
    const { $schema, ...schema } = inputSchema;
    const label = `${server}: ${name}`;
    return {
      name: this.nameOf(server, name),
      description: truncate(description ?? title ?? label, MAX_DESCRIPTION_CHARS),
      parameters: { ...schema, properties: schema.properties ?? {} },
      effect: "external",
      prepare: (args) =>
        Promise.resolve().then(() => {
          const parsed = parseArguments(name, args);
          return {
            run: async (signal) =>
              asToolResult(succeeded(await this.#named(server).call(name, parsed, signal), label), label),
          };
        }),
    };
  }

  #named(name: string): McpServer {
    const servers = this.#current();
    const server = servers.find((candidate) => candidate.name === name);
    if (server) return server;
    if (this.#closed)
      throw new AssayError("usage.closed", "The MCP servers are closed.", { remedy: "Open Assay again." });
    throw new AssayError("mcp.unknown", `${JSON.stringify(name)} is an unknown MCP server.`, {
      remedy:
        servers.length > 0
          ? `The servers are: ${servers.map((known) => known.name).join(", ")}.`
          : "The user can add one under tools.mcpServers in the config.",
    });
  }

  /** Brings the servers in line with the config. */
  #current(): McpServer[] {
    const { servers, workspace, log, variables } = this.#options;
    const wanted = new Map(Object.entries(this.#closed ? {} : servers()).filter(([, { disabled }]) => !disabled));
    for (const [name, server] of this.#servers) {
      if (isDeepStrictEqual(server.settings, wanted.get(name))) continue;
      this.#servers.delete(name);
      this.#retired.push(server.close());
    }
    for (const [name, settings] of wanted) {
      if (!this.#servers.has(name))
        this.#servers.set(name, new McpServer(name, settings, { workspace, variables }, log));
    }
    return [...this.#servers.values()];
  }
}

/** The server checks the fields. */
function parseArguments(tool: string, args: unknown): Record<string, unknown> {
  const parsed = z.record(z.string(), z.unknown()).safeParse(args ?? {});
  if (parsed.success) return parsed.data;
  throw new AssayError("tool.arguments", `The arguments of ${tool} are not an object.`, {
    remedy: "Give them by name.",
  });
}
