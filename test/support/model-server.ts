import { EventEmitter } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { Chat } from "./model-apis/chat";
import {
  Refusal,
  slices,
  type Dialect,
  type FlatMessage,
  type Json,
  type Pieces,
  type ScriptedUsage,
} from "./model-apis/dialect";
import { Messages } from "./model-apis/messages";
import { PromptCache } from "./model-apis/prompt-cache";
import { Responses } from "./model-apis/responses";
import { once } from "./waiting";

export { deltaEvent } from "./model-apis/chat";
export { event, namedEvent } from "./model-apis/dialect";

export const APIS = ["chat", "responses", "messages"] as const;
export type Api = (typeof APIS)[number];

const PATHS: Record<Api, string> = {
  chat: "/v1/chat/completions",
  responses: "/v1/responses",
  messages: "/v1/messages",
};

export interface ScriptedAnswer {
  /** A string is streamed in several deltas. Pieces are sent one by one, so an async generator can pause midway. */
  text?: string | Pieces<string>;
  reasoning?: string;
  /** Arguments that are a string are sent as they are, valid JSON or not. */
  toolCalls?: { name: string; arguments?: unknown; id?: string }[];
  /** In the words of chat completions, as is `usage`. The other APIs get their own. */
  finishReason?: string;
  /** `DEFAULT_USAGE` when left out; null reports none. */
  usage?: ScriptedUsage | null;
}

export type ScriptedReply =
  | string
  | ScriptedAnswer
  /** An HTTP error, or with `body` any plain response. A 400 or 401 fails a run at once; a 429 or 5xx is retried. */
  | { status: number; message?: string; code?: string; body?: unknown; headers?: Record<string, string> }
  /** The exact bytes of an event stream. With `reset`, the connection is then cut. */
  | { sse: string | Pieces<string | Uint8Array>; reset?: boolean }
  /** The connection is cut before any response. */
  | { reset: true };

export type Responder = (request: RecordedRequest) => ScriptedReply | Promise<ScriptedReply>;
/** A queue, each item of which answers one request, or one function that answers all. */
export type Script = (ScriptedReply | Responder)[] | Responder;

export interface RecordedRequest {
  /** From 0. */
  index: number;
  api: Api;
  path: string;
  headers: IncomingHttpHeaders;
  body: Json;
  model: string;
  /** The messages, with their content flattened to text and image URLs, and the roles of chat completions. */
  messages: FlatMessage[];
  /** The text of the system messages, of the last message, and of all messages. */
  system: string;
  last: string;
  text: string;
  /** The names of the tools offered. */
  tools: string[];
  /** Whether the client left before the reply was complete. */
  hungUp: boolean;
  /** Resolves to `hungUp` when the exchange is over. */
  closed: Promise<boolean>;
}

/** What each reply reports unless it says otherwise. */
export const DEFAULT_USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
export const SCRIPTED_MODEL = "scripted";

/** A reply that runs one cell. */
export function cell(code: string, language = "python") {
  return `\`\`\`${language}\n${code}\n\`\`\``;
}

/** A reply that never comes: the request stays open until the client hangs up. */
export const never: Responder = (request) => request.closed.then(() => "");

/**
 * A scripted model server on loopback, which speaks all three APIs and refuses what their vendors refuse. It never
 * keeps the test process alive.
 */
export class ModelServer {
  /** The requests for a reply so far, without those that broke the API's rules. */
  readonly requests: RecordedRequest[] = [];
  /** Why each of those was refused. */
  readonly refusals: string[] = [];
  /** The headers of each request for `/models`. */
  readonly listings: IncomingHttpHeaders[] = [];
  /** What `/models` lists. */
  models: (string | object)[] = [SCRIPTED_MODEL];
  /** When set, a request without this key gets 401. */
  apiKey: string | undefined;
  /** When true, a reply's usage is by default the prompt's real size, with cache hits for a prefix seen before. */
  caches = false;
  /** The JSON that other paths answer with, such as Ollama's `/api/ps`. */
  routes: Record<string, (body: Json) => unknown> = {};

  #script: Script = [];
  readonly #dialects: Record<Api, Dialect> = { chat: new Chat(), responses: new Responses(), messages: new Messages() };
  readonly #cache = new PromptCache();
  #port = 0;
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #server = createServer((incoming, response) => {
    this.#serve(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The model script threw: ${error?.stack ?? error}` } });
    });
  });

  static async start(script: Script = []) {
    const server = new ModelServer();
    server.script(script);
    server.#server.on("connection", (socket) => socket.unref());
    server.#server.keepAliveTimeout = 0;
    await once(server.#server.listen(0, "127.0.0.1"), "listening");
    server.#port = (server.#server.unref().address() as AddressInfo).port;
    return server;
  }

  /** The `apiBase`. */
  get url() {
    return `http://127.0.0.1:${this.#port}/v1`;
  }

  /** The contents of a config file whose default model is this server. */
  get config() {
    return {
      providers: { lab: { apiBase: this.url } },
      agents: { defaults: { model: SCRIPTED_MODEL, provider: "lab" } },
      // A script has no reply for an answer that is sent back, unless its test is about that.
      numbers: { sendBack: false },
    };
  }

  /** Replaces the script, and forgets the requests so far. */
  script(script: Script) {
    this.#script = Array.isArray(script) ? [...script] : script;
    this.requests.length = 0;
    this.refusals.length = 0;
  }

  /** Adds to the queue. */
  push(...replies: (ScriptedReply | Responder)[]) {
    if (!Array.isArray(this.#script)) throw new Error("This server answers with a function, and has no queue.");
    this.#script.push(...replies);
  }

  /** The request with this index, or the first that matches, once it has arrived. */
  async request(which: number | ((request: RecordedRequest) => boolean)) {
    for (;;) {
      const found = typeof which === "number" ? this.requests[which] : this.requests.find(which);
      if (found) return found;
      await once(this.#arrivals, "request", `the request ${which}`);
    }
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    await closed;
  }

  [Symbol.asyncDispose]() {
    return this.close();
  }

  async #serve(incoming: IncomingMessage, response: ServerResponse) {
    const { pathname } = new URL(incoming.url!, this.url);
    const api = APIS.find((api) => pathname.endsWith(PATHS[api]));
    const { authorization, "x-api-key": anthropicKey } = incoming.headers;
    const keys = [authorization?.replace(/^Bearer /, ""), api === "messages" || !api ? anthropicKey : undefined];
    if (this.apiKey && !keys.includes(this.apiKey)) {
      return sendJson(response, 401, { error: { message: "Incorrect API key provided.", code: "invalid_api_key" } });
    }
    if (pathname.endsWith("/v1/models")) {
      this.listings.push(incoming.headers);
      const data = this.models.map((model) => (typeof model === "string" ? { id: model, object: "model" } : model));
      return sendJson(response, 200, { object: "list", data });
    }
    const body = incoming.method === "POST" ? await json(incoming) : undefined;
    const route = this.routes[pathname];
    if (route) return sendJson(response, 200, await route(body));
    if (!api) return sendJson(response, 404, { error: { message: "Not found" } });

    const dialect = this.#dialects[api];
    try {
      dialect.check(body, incoming.headers);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.refusals.push(error.message);
      return sendJson(response, 400, dialect.errorBody(error.message, undefined));
    }
    const request = record(
      { index: this.requests.length, api, body, messages: dialect.messages(body) },
      incoming,
      response,
    );
    this.requests.push(request);
    const next = Array.isArray(this.#script) ? this.#script.shift() : this.#script;
    this.#arrivals.emit("request");
    const reply = typeof next === "function" ? await next(request) : next;
    await this.#send(
      request,
      response,
      reply ?? { status: 400, message: `The script has no reply to: ${request.last}` },
    );
  }

  async #send(request: RecordedRequest, response: ServerResponse, scripted: ScriptedReply) {
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if ("status" in reply) {
      const error = this.#dialects[request.api].errorBody(
        reply.message ?? `Scripted error ${reply.status}`,
        reply.code,
      );
      return sendJson(response, reply.status, reply.body ?? error, reply.headers);
    }
    if ("reset" in reply && !("sse" in reply)) return void response.socket?.resetAndDestroy();

    const pieces = "sse" in reply ? reply.sse : this.#events(request, reply);
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    for await (const piece of typeof pieces === "string" ? [pieces] : pieces) {
      if (response.destroyed) return;
      await new Promise((resolve) => response.write(piece, resolve));
      // Lets a client in this process read each piece by itself.
      if ("sse" in reply) await setImmediate();
    }
    if ("reset" in reply && reply.reset) response.destroy();
    else response.end();
  }

  #events({ api, model, body }: RecordedRequest, scripted: ScriptedAnswer) {
    const dialect = this.#dialects[api];
    const usual = this.caches ? this.#cache.usageOf(model, dialect.cacheable(body)) : DEFAULT_USAGE;
    const { text = "", reasoning = "", finishReason, usage = usual } = scripted;
    const toolCalls = (scripted.toolCalls ?? []).map(({ id, name, arguments: given }) => {
      return { id, name, written: typeof given === "string" ? given : JSON.stringify(given ?? {}) };
    });
    const pieces = typeof text === "string" ? slices(text) : text;
    return dialect.events({ text: pieces, reasoning, toolCalls, finishReason, usage }, body);
  }
}

function record(
  { index, api, body, messages }: Pick<RecordedRequest, "index" | "api" | "body" | "messages">,
  incoming: IncomingMessage,
  response: ServerResponse,
) {
  const textOf = (some: typeof messages) => some.map((message) => message.text).join("\n\n");
  const request: RecordedRequest = {
    index,
    api,
    path: incoming.url!,
    headers: incoming.headers,
    body,
    model: body.model,
    messages,
    system: textOf(messages.filter((message) => message.role === "system")),
    last: textOf(messages.slice(-1)),
    text: textOf(messages),
    tools: (body.tools ?? []).map((tool: Json) => (tool.function ?? tool).name),
    hungUp: false,
    closed: new Promise((resolve) => response.on("close", () => resolve((request.hungUp = !response.writableEnded)))),
  };
  return request;
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}
