import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { parse, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { DEFAULT_INHERITED_ENV_VARS } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport, StreamableHTTPError } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  type Tool as RemoteTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../../../package.json";
import { innermostMessage, messageOf } from "../../../base/errors";
import { expandTilde } from "../../../base/paths";
import { truncate } from "../../../base/text";
import { abortable } from "../../../base/waiting";
import type { McpServerSettings } from "../../config/config";
import { normalizeNames } from "../../environments/machine";
import { ProgramTransport } from "./program-transport";

const MAX_TOOLS = 1000;
const MAX_PAGES = 1000;
const TERMINATE_TIMEOUT_MS = 1000;
/** The SDK always sets a timer. Callers bound their requests with signals. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** Whose server it is. */
export interface Origin {
  workspace: string;
  variables: NodeJS.ProcessEnv | undefined;
}

/** One session with one server, through the official client. */
export class Connection {
  /** False once the server has gone, or has refused a request at the level of HTTP. */
  alive = true;
  /** The server has forgotten this session, and so did not act on the last request. */
  expired = false;
  /** Whether the server has announced a change since its tools were last listed. */
  toolsChanged = false;

  readonly #client = new Client({ name: "assay", version });
  readonly #transport: ProgramTransport | StreamableHTTPClientTransport;

  constructor(settings: McpServerSettings, origin: Origin, debug: (message: string) => void) {
    this.#transport = transportFor(settings, origin);
    this.#client.onclose = () => (this.alive = false);
    this.#client.onerror = (error) => debug(truncate(messageOf(error), 300));
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => void (this.toolsChanged = true));
  }

  open(signal: AbortSignal): Promise<void> {
    return this.#request(signal, (options) => this.#client.connect(this.#transport, options));
  }

  async listTools(signal: AbortSignal): Promise<RemoteTool[]> {
    this.toolsChanged = false;
    if (!this.#client.getServerCapabilities()?.tools) return [];
    const tools = new Map<string, RemoteTool>();
    const cursors = new Set<string | undefined>();
    let cursor: string | undefined;
    while (!cursors.has(cursor) && cursors.size < MAX_PAGES && tools.size < MAX_TOOLS) {
      cursors.add(cursor);
      // Not `listTools`, where one output schema that does not compile loses the whole list.
      const request = { method: "tools/list", params: { cursor } } as const;
      const page = await this.#request(signal, (options) =>
        this.#client.request(request, ListToolsResultSchema, options),
      );
      for (const tool of page.tools) if (tool.execution?.taskSupport !== "required") tools.set(tool.name, tool);
      cursor = page.nextCursor === "" ? undefined : page.nextCursor;
    }
    return [...tools.values()].slice(0, MAX_TOOLS);
  }

  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const request = { method: "tools/call", params: { name, arguments: args } } as const;
    return this.#request(signal, (options) => this.#client.request(request, CallToolResultSchema, options));
  }

  async close(): Promise<void> {
    if (this.#transport instanceof StreamableHTTPClientTransport) {
      const terminated = this.#transport.terminateSession().catch(() => undefined);
      await Promise.race([terminated, delay(TERMINATE_TIMEOUT_MS, undefined, { ref: false })]);
    }
    await this.#transport.close();
  }

  /** The SDK never stops listening to a signal, and would cancel a finished request, so each gets one of its own. */
  async #request<T>(
    signal: AbortSignal,
    send: (options: { signal: AbortSignal; timeout: number }) => Promise<T>,
  ): Promise<T> {
    signal.throwIfAborted();
    const own = new AbortController();
    try {
      return await abortable(send({ signal: own.signal, timeout: NO_TIMEOUT_MS }), signal);
    } catch (error) {
      if (signal.aborted) own.abort("The caller stopped waiting.");
      signal.throwIfAborted();
      throw new Error(this.#explain(error), { cause: error });
    }
  }

  #explain(error: unknown): string {
    if (this.#transport instanceof ProgramTransport) return this.#transport.ending ?? truncate(messageOf(error), 2000);
    if (error instanceof StreamableHTTPError || error instanceof TypeError) this.alive = false;
    const status = error instanceof StreamableHTTPError ? (error.code ?? 0) : 0;
    this.expired = status === 404 && this.#transport.sessionId !== undefined;
    return status > 0 ? `it answered with HTTP ${status}` : truncate(innermostMessage(error), 2000);
  }
}

function transportFor(
  settings: McpServerSettings,
  { workspace, variables = process.env }: Origin,
): ProgramTransport | StreamableHTTPClientTransport {
  const { url, headers, command = "", args = [], env = {}, cwd } = settings;
  if (url !== undefined) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
  // Not the workspace unless the user says so: there its files would decide what `npx` or `python -m` runs.
  const home = existsSync(homedir()) ? homedir() : parse(process.execPath).root;
  const folder = cwd === undefined ? home : resolve(workspace, expandTilde(cwd));
  return new ProgramTransport({
    command: expandTilde(command),
    args,
    env: { ...inherited(variables), ...env },
    cwd: folder,
  });
}

/** What the protocol's own client passes on, but from these variables. A value that begins with () is a shell function. */
function inherited(variables: NodeJS.ProcessEnv): Record<string, string> {
  const all = Object.entries(normalizeNames(variables, process.platform));
  return Object.fromEntries(
    all.filter(([name, value]) => DEFAULT_INHERITED_ENV_VARS.includes(name) && !value.startsWith("()")),
  );
}
