import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";

type Pieces<T> = Iterable<T> | AsyncIterable<T>;

export interface ScriptedAnswer {
  /** A string is streamed in several deltas. Pieces are sent one by one, so an async generator can pause midway. */
  text?: string | Pieces<string>;
  reasoning?: string;
  /** Arguments that are a string are sent as they are, valid JSON or not. */
  toolCalls?: { name: string; arguments?: unknown; id?: string }[];
  finishReason?: string;
  /** `DEFAULT_USAGE` when left out; null reports none. */
  usage?: { prompt_tokens?: number; completion_tokens?: number; total_tokens?: number } | null;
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
  path: string;
  headers: IncomingHttpHeaders;
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- tests reach into any part of the JSON that was sent
  body: any;
  model: string;
  /** The messages, with their content flattened to text and image URLs. */
  messages: { role: string; text: string; images: string[] }[];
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

/** One server-sent event that carries a chat-completion delta. */
export function deltaEvent(delta: object, finishReason: string | null = null) {
  return event({ choices: [{ index: 0, delta, finish_reason: finishReason }] });
}

export function event(data: object) {
  return `data: ${JSON.stringify(data)}\n\n`;
}

/** A scripted OpenAI-compatible server on loopback. It never keeps the test process alive. */
export class ModelServer {
  /** The chat requests so far. */
  readonly requests: RecordedRequest[] = [];
  /** The headers of each request for `/models`. */
  readonly listings: IncomingHttpHeaders[] = [];
  /** What `/models` lists. */
  models: (string | object)[] = [SCRIPTED_MODEL];
  /** When set, a request without this bearer token gets 401. */
  apiKey: string | undefined;

  #script: Script = [];
  #calls = 0;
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
    };
  }

  /** Replaces the script, and forgets the requests so far. */
  script(script: Script) {
    this.#script = Array.isArray(script) ? [...script] : script;
    this.requests.length = 0;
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
      await once(this.#arrivals, "request");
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
    if (this.apiKey && incoming.headers.authorization !== `Bearer ${this.apiKey}`) {
      return sendJson(response, 401, { error: { message: "Incorrect API key provided.", code: "invalid_api_key" } });
    }
    if (pathname.endsWith("/v1/models")) {
      this.listings.push(incoming.headers);
      const data = this.models.map((model) => (typeof model === "string" ? { id: model, object: "model" } : model));
      return sendJson(response, 200, { object: "list", data });
    }
    if (!pathname.endsWith("/v1/chat/completions")) return sendJson(response, 404, { error: { message: "Not found" } });

    const body = await json(incoming);
    const request = record(this.requests.length, incoming, response, body);
    this.requests.push(request);
    const next = Array.isArray(this.#script) ? this.#script.shift() : this.#script;
    this.#arrivals.emit("request");
    const reply = typeof next === "function" ? await next(request) : next;
    await this.#send(response, reply ?? { status: 400, message: `The script has no reply to: ${request.last}` });
  }

  async #send(response: ServerResponse, scripted: ScriptedReply) {
    const reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if ("status" in reply) {
      const error = { message: reply.message ?? `Scripted error ${reply.status}`, code: reply.code };
      return sendJson(response, reply.status, reply.body ?? { error }, reply.headers);
    }
    if ("reset" in reply && !("sse" in reply)) return void response.socket?.resetAndDestroy();

    const pieces = "sse" in reply ? reply.sse : this.#events(reply);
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

  async *#events({ text = "", reasoning = "", toolCalls = [], finishReason, usage = DEFAULT_USAGE }: ScriptedAnswer) {
    yield deltaEvent({ role: "assistant", content: "" });
    for (const piece of slices(reasoning)) yield deltaEvent({ reasoning_content: piece });
    for await (const piece of typeof text === "string" ? slices(text) : text) yield deltaEvent({ content: piece });
    for (const [index, call] of toolCalls.entries()) {
      const id = call.id ?? `call_${++this.#calls}`;
      const written = typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? {});
      yield deltaEvent({ tool_calls: [{ index, id, type: "function", function: { name: call.name, arguments: "" } }] });
      for (const piece of slices(written))
        yield deltaEvent({ tool_calls: [{ index, function: { arguments: piece } }] });
    }
    yield deltaEvent({}, finishReason ?? (toolCalls.length > 0 ? "tool_calls" : "stop"));
    if (usage) yield event({ choices: [], usage });
    yield "data: [DONE]\n\n";
  }
}

function record(index: number, incoming: IncomingMessage, response: ServerResponse, body: RecordedRequest["body"]) {
  const messages: RecordedRequest["messages"] = body.messages.map(flatten);
  const textOf = (some: typeof messages) => some.map((message) => message.text).join("\n\n");
  const request: RecordedRequest = {
    index,
    path: incoming.url!,
    headers: incoming.headers,
    body,
    model: body.model,
    messages,
    system: textOf(messages.filter((message) => message.role === "system")),
    last: textOf(messages.slice(-1)),
    text: textOf(messages),
    tools: (body.tools ?? []).map((tool: { function: { name: string } }) => tool.function.name),
    hungUp: false,
    closed: new Promise((resolve) => response.on("close", () => resolve((request.hungUp = !response.writableEnded)))),
  };
  return request;
}

function flatten(message: { role: string; content: string | null | { text?: string; image_url?: { url: string } }[] }) {
  const parts = Array.isArray(message.content) ? message.content : [{ text: message.content ?? "" }];
  return {
    role: message.role,
    text: parts.flatMap((part) => part.text ?? []).join("\n"),
    images: parts.flatMap((part) => part.image_url?.url ?? []),
  };
}

/** Up to four deltas that make up the text. */
function slices(text: string) {
  const size = Math.ceil(text.length / 4);
  const pieces = [];
  for (let start = 0; start < text.length;) {
    const end = start + size + (/[\uD800-\uDBFF]/.test(text.charAt(start + size - 1)) ? 1 : 0);
    pieces.push(text.slice(start, end));
    start = end;
  }
  return pieces;
}

function sendJson(response: ServerResponse, status: number, body: unknown, headers: Record<string, string> = {}) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(typeof body === "string" ? body : JSON.stringify(body));
}
