import type { ModelMessage, ToolSpec } from "../../../protocol/model";
import type { Endpoint } from "../endpoint";
import type { ModelFacts } from "../http/facts";
import type { Fields } from "../http/lenient";
import type { Quirk } from "../http/quirks";
import type { Fetch } from "../http/transport";
import type { Delta } from "../think-tags";
import type { Draft } from "./draft";

/** One request, fitted to its model but not yet written in any API's form. */
export interface Prompt {
  endpoint: Endpoint;
  modelId: string;
  /** Any `providerData` in them was made by this model, through this API. */
  messages: ModelMessage[];
  tools: ToolSpec[];
  temperature: number | undefined;
  maxTokens: number | undefined;
  effort: string | undefined;
  /** A later request is likely to begin with this one, so it is worth caching. */
  continues: boolean;
  quirks: ReadonlySet<Quirk>;
  facts: ModelFacts;
}

/** A way to talk to a model. It knows the form of requests and replies, and nothing of retries or prices. */
export interface WireApi {
  /** `extra` is the user's `extraBody`, which overrides all but the model, the messages and streaming. */
  body(prompt: Prompt, extra: Fields): Fields;
  /** Resolves when the headers of a success have arrived. */
  send(client: ClientOptions, body: Fields, signal: AbortSignal): Promise<Response>;
  reader(draft: Draft): ReplyReader;
}

/** Fills a draft from the events of one reply. */
export interface ReplyReader {
  /** Takes one event, or a whole reply from a server that does not stream. Gives what it adds for the user to see. */
  add(data: unknown): Delta[];
  /** What the model wants back with this reply, if anything. `callIds` are the final ids of the draft's calls. */
  echo(callIds: string[]): Fields | undefined;
}

/** What both vendors' SDKs are built with. Keys, timeouts and retries are Assay's business. */
export interface ClientOptions {
  baseURL: string;
  defaultQuery: Record<string, string>;
  fetch: Fetch;
  apiKey: string;
  maxRetries: 0;
  timeout: number;
  logLevel: "off";
}

export function clientOptions({ apiBase }: Endpoint, fetch: Fetch): ClientOptions {
  const { origin, pathname, searchParams } = new URL(apiBase);
  return {
    baseURL: origin + pathname.replace(/\/+$/, ""),
    defaultQuery: Object.fromEntries(searchParams),
    fetch,
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: "off",
  };
}
