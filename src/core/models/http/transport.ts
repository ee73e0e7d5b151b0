import type { Dispatcher } from "undici";
import { AssayError } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import type { Endpoint } from "../endpoint";
import { ReportedError, Silence } from "./failure";
import type * as Undici from "./undici";

const MAX_RESPONSE_BYTES = 128 * 2 ** 20;
/** Node's own `fetch` gives up after this much silence, and VS Code's patch of it drops any other limit. */
const GLOBAL_FETCH_TIMEOUT_MS = 300_000;

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

export interface Connection {
  /** Sends the endpoint's headers and no others: the SDKs fill theirs from variables that are not for every server. */
  fetch: Fetch;
  /** A GET, or with a body a POST, whose answer is JSON. */
  json(url: URL, signal: AbortSignal, body?: object): Promise<unknown>;
  /** The key in use, so that it can be kept out of messages. */
  apiKey: string | undefined;
}

/** Carries requests to model servers, and owns the sockets. It follows no redirect, and gives up on silence. */
export class Transport {
  readonly #dispatchers = new Map<boolean, Dispatcher>();
  readonly #closing = new AbortController();

  /** `editorFetch` knows the system's proxy and certificates. Without it, the proxy variables count. */
  constructor(private readonly editorFetch?: Fetch) {}

  /** The caller's signal, which now also aborts when the transport closes. */
  guard(signal?: AbortSignal): AbortSignal {
    return signal ? AbortSignal.any([signal, this.#closing.signal]) : this.#closing.signal;
  }

  async connect(endpoint: Endpoint, signal: AbortSignal): Promise<Connection> {
    const [apiKey, send] = await abortable(Promise.all([endpoint.apiKey(), this.#route(endpoint)]), signal);
    signal.throwIfAborted();
    const headers = headersFor(endpoint, apiKey);
    const fetch: Fetch = async (url, { method, body, signal } = {}) => {
      const watch = new SilenceWatch(signal);
      const sending = send(url, { method, body, headers, signal: watch.signal, redirect: "manual" });
      const response = await watch.within(endpoint.timeoutMs, sending);
      const watched = response.body && watchedBody(response.body, watch, endpoint);
      return new Response(watched, { status: response.status, headers: [...response.headers] });
    };
    const json: Connection["json"] = async (url, signal, body) => {
      const response = await fetch(url, { method: body ? "POST" : "GET", body: JSON.stringify(body), signal });
      if (response.ok) return response.json();
      throw ReportedError.from(await response.text(), response);
    };
    return { fetch, json, apiKey };
  }

  async close(): Promise<void> {
    this.#closing.abort(
      new AssayError("usage.closed", "The connection to the model is closed.", { remedy: "Open Assay again." }),
    );
    const dispatchers = [...this.#dispatchers.values()];
    this.#dispatchers.clear();
    await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
  }

  async #route({ local, timeoutMs }: Endpoint): Promise<Fetch> {
    if (this.editorFetch && !local && timeoutMs <= GLOBAL_FETCH_TIMEOUT_MS) return this.editorFetch;
    const undici = await import("./undici");
    this.#closing.signal.throwIfAborted();
    const dispatcher = this.#dispatcher(undici, local);
    return (url, init) =>
      (undici.fetch as (url: unknown, init: object) => Promise<Response>)(url, { ...init, dispatcher });
  }

  #dispatcher({ Agent, EnvHttpProxyAgent }: typeof Undici, local: boolean): Dispatcher {
    const options = { headersTimeout: 0, bodyTimeout: 0, allowH2: false };
    const dispatcher = this.#dispatchers.get(local) ?? (local ? new Agent(options) : new EnvHttpProxyAgent(options));
    this.#dispatchers.set(local, dispatcher);
    return dispatcher;
  }
}

/** Ends a request whose server keeps it waiting. Time in which nobody reads the response does not count. */
class SilenceWatch {
  readonly signal: AbortSignal;
  readonly #ending = new AbortController();

  constructor(outer: AbortSignal | null | undefined) {
    this.signal = outer ? AbortSignal.any([outer, this.#ending.signal]) : this.#ending.signal;
  }

  async within<T>(timeoutMs: number, arrival: Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.#ending.abort(new Silence(timeoutMs)), timeoutMs);
    try {
      return await abortable(arrival, this.signal);
    } finally {
      clearTimeout(timer);
    }
  }

  hangUp(): void {
    this.#ending.abort();
  }
}

function watchedBody(body: ReadableStream<Uint8Array>, watch: SilenceWatch, endpoint: Endpoint): ReadableStream {
  const reader = body.getReader();
  let bytes = 0;
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await watch.within(bytes === 0 ? endpoint.timeoutMs : endpoint.stallMs, reader.read());
      if (done) return controller.close();
      bytes += value.byteLength;
      if (bytes <= MAX_RESPONSE_BYTES) return controller.enqueue(value);
      watch.hangUp();
      const problem = `"${endpoint.provider}" sent over ${MAX_RESPONSE_BYTES / 2 ** 20} MB at once.`;
      throw new AssayError("model.too-large", problem, {
        remedy: "Check that its apiBase is the address of a model server.",
      });
    },
    cancel: () => watch.hangUp(),
  });
}

function headersFor(endpoint: Endpoint, apiKey: string | undefined): Record<string, string> {
  const anthropic = endpoint.provider === "anthropic";
  const messages = endpoint.api === "messages";
  // Anthropic's list of models wants its own headers whatever the API. Others who speak Messages want a bearer key.
  const entries = Object.entries<string>({
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "user-agent": "assay",
    ...(apiKey && !(anthropic && messages) && { authorization: `Bearer ${apiKey}` }),
    ...((anthropic || messages) && { "anthropic-version": "2023-06-01", ...(apiKey && { "x-api-key": apiKey }) }),
    ...endpoint.extraHeaders,
  });
  // Checked here because fetch would quote the bad value, which may be a key.
  const bad = entries.find(([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(value));
  if (bad) {
    const what = ["authorization", "x-api-key"].includes(bad[0]) ? "API key" : `header ${JSON.stringify(bad[0])}`;
    const problem = `The ${what} of "${endpoint.provider}" has a character that HTTP forbids.`;
    throw new AssayError("config.provider", problem, { remedy: "Enter it again, on one line and in plain ASCII." });
  }
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}
