import type OpenAI from "openai";
import type { Dispatcher } from "undici";
import { AssayError } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import type { Endpoint } from "../endpoint";
import type * as Libraries from "./libraries";

const MAX_RESPONSE_BYTES = 128 * 2 ** 20;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export interface Connection {
  client: OpenAI;
  /** The key in use, so that it can be kept out of messages. */
  apiKey: string | undefined;
}

/**
 * Makes `openai` clients and owns their sockets. Requests go through undici's own `fetch`, since Node's gives up after
 * 300 seconds of silence whatever the client's timeout says.
 */
export class Transport {
  readonly #dispatchers = new Map<string, Dispatcher>();
  readonly #closing = new AbortController();

  /** The caller's signal, which now also aborts when the transport closes. */
  guard(signal: AbortSignal): AbortSignal {
    return AbortSignal.any([signal, this.#closing.signal]);
  }

  async connect(
    endpoint: Endpoint,
    signal: AbortSignal,
    moreHeaders?: (apiKey: string) => Record<string, string>,
  ): Promise<Connection> {
    const [apiKey, libraries] = await abortable(Promise.all([endpoint.apiKey(), import("./libraries")]), signal);
    signal.throwIfAborted();
    const headers = headersFor(endpoint, apiKey, apiKey ? moreHeaders?.(apiKey) : undefined);
    const dispatcher = this.#dispatcher(libraries, endpoint);
    const client = new libraries.Client({
      baseURL: endpoint.apiBase,
      apiKey: "unused",
      maxRetries: 0,
      timeout: LONGEST_TIMER_MS,
      logLevel: "off",
      // The client's headers are replaced: it fills them from OPENAI_* variables, which are not for other providers.
      async fetch(url, init) {
        const response = await libraries.fetch(url as string, {
          method: init?.method,
          body: init?.body as string | undefined,
          signal: init?.signal,
          headers,
          dispatcher,
          redirect: "manual",
        });
        const body = response.body?.pipeThrough(sizeLimit(endpoint));
        return new Response(body, { status: response.status, headers: [...response.headers] });
      },
    });
    return { client, apiKey };
  }

  async close(): Promise<void> {
    this.#closing.abort(
      new AssayError("usage.closed", "The connection to the model is closed.", { remedy: "Open Assay again." }),
    );
    const dispatchers = [...this.#dispatchers.values()];
    this.#dispatchers.clear();
    await Promise.all(dispatchers.map((dispatcher) => dispatcher.destroy()));
  }

  #dispatcher(libraries: typeof Libraries, { local, timeoutMs }: Endpoint): Dispatcher {
    const key = `${String(local)} ${timeoutMs}`;
    let dispatcher = this.#dispatchers.get(key);
    if (!dispatcher) {
      // Over HTTP/1.1 the body's timer measures silence, and stands still while the reader holds the stream back.
      const silenceMs = Math.ceil(timeoutMs);
      const options = { headersTimeout: silenceMs, bodyTimeout: silenceMs, allowH2: false };
      dispatcher = local ? new libraries.Agent(options) : new libraries.EnvHttpProxyAgent(options);
      this.#dispatchers.set(key, dispatcher);
    }
    return dispatcher;
  }
}

function headersFor(endpoint: Endpoint, apiKey: string | undefined, more = {}): Record<string, string> {
  const entries = Object.entries<string>({
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "user-agent": "assay",
    ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}),
    ...more,
    ...endpoint.extraHeaders,
  });
  // Checked here because fetch would quote the bad value, which may be a key.
  const bad = entries.find(([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t -~]/.test(value));
  if (bad) {
    const what = bad[0] === "authorization" ? "API key" : `header ${JSON.stringify(bad[0])}`;
    throw new AssayError(
      "config.provider",
      `The ${what} of "${endpoint.provider}" has a character that HTTP forbids.`,
      {
        remedy: "Enter it again, on one line and in plain ASCII.",
      },
    );
  }
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), value]));
}

function sizeLimit({ provider }: Endpoint): TransformStream<Uint8Array, Uint8Array> {
  let bytes = 0;
  return new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.byteLength;
      if (bytes <= MAX_RESPONSE_BYTES) return controller.enqueue(chunk);
      throw new AssayError("model.too-large", `"${provider}" sent over ${MAX_RESPONSE_BYTES / 2 ** 20} MB at once.`, {
        remedy: "Check that its apiBase is the address of a model server.",
      });
    },
  });
}
