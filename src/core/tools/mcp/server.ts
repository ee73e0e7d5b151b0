import type { CallToolResult, Tool as RemoteTool } from "@modelcontextprotocol/sdk/types.js";
import { AssayError, messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { abortable } from "../../../base/waiting";
import type { McpServerSettings } from "../../config/config";
import type { Connection, Origin } from "./connection";

const DEFAULT_START_SECONDS = 10;
const DEFAULT_CALL_SECONDS = 120;
/** A first `npx` or `uvx` downloads its server, which goes on after the run has stopped waiting. */
const LATE_START_MS = 120_000;
const RETRY_AFTER_MS = 60_000;

type State =
  | { kind: "idle" }
  | { kind: "starting"; connected: Promise<Connection> }
  | { kind: "ready"; connection: Connection }
  | { kind: "failed"; at: number };

/** One configured server, across the connections that it takes to keep it in reach. */
export class McpServer {
  readonly #closing = new AbortController();
  readonly #closings = new Set<Promise<void>>();
  #state: State = { kind: "idle" };
  #tools: RemoteTool[] = [];
  #firstWait: Promise<void> | undefined;
  #problem: string | undefined;
  #reported: string | undefined;

  constructor(
    readonly name: string,
    readonly settings: McpServerSettings,
    private readonly origin: Origin,
    private readonly log: Log,
  ) {}

  /** Waits for the first start only. After that it gives what is known, and each problem once. */
  async offer(signal: AbortSignal): Promise<{ tools: RemoteTool[]; warning: string | undefined }> {
    await abortable((this.#firstWait ??= this.#awaitStart()), signal);
    const state = this.#state;
    if (state.kind === "failed" && Date.now() - state.at > RETRY_AFTER_MS) this.#connect().catch(() => undefined);
    if (state.kind === "ready" && state.connection.toolsChanged)
      await abortable(this.#relist(state.connection), signal);
    const warning = this.#problem === this.#reported ? undefined : this.#problem;
    this.#reported = this.#problem;
    return { tools: this.#tools, warning };
  }

  /** Starts the server again if it has gone. A call that may have had its effect is never sent twice. */
  async call(tool: string, args: Record<string, unknown>, signal: AbortSignal): Promise<CallToolResult> {
    const seconds = this.settings.timeoutSeconds ?? DEFAULT_CALL_SECONDS;
    const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const stop = AbortSignal.any([signal, deadline, this.#closing.signal]);
    try {
      const connection = await abortable(this.#connect(), stop);
      return await connection.call(tool, args, stop).catch(async (error: unknown) => {
        if (!connection.expired) throw error;
        return (await abortable(this.#connect(), stop)).call(tool, args, stop);
      });
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AssayError) throw error;
      if (!deadline.aborted) throw this.#fault(`failed on ${tool}`, error);
      throw new AssayError("mcp.timeout", `The MCP server "${this.name}" timed out on ${tool} after ${seconds} s.`, {
        remedy: `To wait longer, set tools.mcpServers.${this.name}.timeoutSeconds in the config.`,
      });
    }
  }

  async close(): Promise<void> {
    this.#closing.abort(
      new AssayError("usage.closed", `The connection to the MCP server "${this.name}" is closed.`, {
        remedy: "Call again if the config changed. Otherwise open Assay again.",
      }),
    );
    if (this.#state.kind === "starting") await this.#state.connected.catch(() => undefined);
    if (this.#state.kind === "ready") this.#closeInBackground(this.#state.connection);
    this.#state = { kind: "idle" };
    await Promise.all(this.#closings);
  }

  get #startMs(): number {
    return Math.ceil((this.settings.startTimeoutSeconds ?? DEFAULT_START_SECONDS) * 1000);
  }

  async #awaitStart(): Promise<void> {
    await abortable(this.#connect(), AbortSignal.timeout(this.#startMs)).catch(() => undefined);
    if (this.#state.kind !== "starting") return;
    this.#problem =
      `The MCP server "${this.name}" has not started after ${this.#startMs / 1000} s, so its tools are left out ` +
      `until it has. To wait longer, set tools.mcpServers.${this.name}.startTimeoutSeconds in the config.`;
  }

  async #connect(): Promise<Connection> {
    this.#closing.signal.throwIfAborted();
    if (this.#state.kind === "ready") {
      if (this.#state.connection.alive) return this.#state.connection;
      this.#closeInBackground(this.#state.connection);
    }
    if (this.#state.kind !== "starting") this.#state = { kind: "starting", connected: this.#start() };
    return this.#state.connected;
  }

  async #start(): Promise<Connection> {
    const deadline = AbortSignal.timeout(Math.max(this.#startMs, LATE_START_MS));
    const signal = AbortSignal.any([this.#closing.signal, deadline]);
    let connection: Connection | undefined;
    try {
      const { Connection } = await import("./connection");
      connection = new Connection(this.settings, this.origin, (text) => this.log.debug(`MCP ${this.name}: ${text}`));
      await connection.open(signal);
      this.#tools = await connection.listTools(signal);
      this.#state = { kind: "ready", connection };
      this.#problem = undefined;
      return connection;
    } catch (error) {
      if (connection) this.#closeInBackground(connection);
      const fault = this.#fault("is not available", deadline.aborted ? "it never answered" : error);
      this.#state = { kind: "failed", at: Date.now() };
      this.#tools = [];
      this.#problem = fault.message;
      throw fault;
    }
  }

  async #relist(connection: Connection): Promise<void> {
    try {
      this.#tools = await connection.listTools(AbortSignal.timeout(this.#startMs));
    } catch (error) {
      this.#problem = this.#fault("did not list its changed tools", error).message;
    }
  }

  /** Nobody but `close` waits for a server to end. */
  #closeInBackground(connection: Connection): void {
    const closing = connection.close().finally(() => this.#closings.delete(closing));
    this.#closings.add(closing);
  }

  #fault(what: string, cause: unknown): AssayError {
    return new AssayError("mcp.server", `The MCP server "${this.name}" ${what} (${messageOf(cause)}).`, {
      remedy: `Check the server, and tools.mcpServers.${this.name} in the config.`,
      cause,
    });
  }
}
