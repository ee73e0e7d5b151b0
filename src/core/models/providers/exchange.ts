import { AssayError } from "../../../base/errors";
import type { ApiName } from "../../config/models";
import { clientOptions, type Prompt, type ReplyReader, type WireApi } from "../apis/api";
import { chat } from "../apis/chat/api";
import { Draft } from "../apis/draft";
import { messages } from "../apis/messages/api";
import { responses } from "../apis/responses/api";
import { batchesOf } from "../http/event-stream";
import { observe, type Failure } from "../http/failure";
import type { Fields } from "../http/lenient";
import type { Transport } from "../http/transport";
import type { ModelEvent, Reply } from "../model";

const APIS: Record<ApiName, WireApi> = { chat, responses, messages };

export type Tell = (event: ModelEvent) => Promise<void>;

/** One HTTP request to a model, and the reply as far as it came. */
export class Exchange {
  readonly draft: Draft;
  readonly #api: WireApi;
  readonly #reader: ReplyReader;

  constructor(
    private readonly prompt: Prompt,
    private readonly extraBody: Fields,
  ) {
    this.draft = new Draft(prompt.endpoint);
    this.#api = APIS[prompt.endpoint.api];
    this.#reader = this.#api.reader(this.draft);
  }

  /** Resolves to nothing when the reply arrived whole. */
  async run(transport: Transport, tell: Tell, signal: AbortSignal): Promise<Failure | undefined> {
    const { endpoint } = this.prompt;
    const { fetch, apiKey } = await transport.connect(endpoint, signal);
    try {
      const body = this.#api.body(this.prompt, this.extraBody);
      const response = await this.#api.send(clientOptions(endpoint, fetch), body, signal);
      await this.#read(response, tell).catch((error: unknown) => {
        // After the finish reason, a lost connection costs only the usage.
        if (observe(error, apiKey).kind !== "network" || !this.draft.finishReason) throw error;
      });
      signal.throwIfAborted();
      for (const delta of this.draft.end()) await tell(delta);
      return undefined;
    } catch (error) {
      signal.throwIfAborted();
      return observe(error, apiKey);
    }
  }

  /** The reply of an exchange that succeeded. */
  content(): Omit<Reply, "usage"> {
    const { endpoint, modelId, messages, quirks } = this.prompt;
    const content = this.draft.content(messages);
    const fields = this.#reader.echo(content.toolCalls.map(({ id }) => id));
    const afresh = quirks.has("stale-reasoning");
    if (!fields && !afresh) return content;
    const maker = { provider: endpoint.provider, api: endpoint.api, model: modelId };
    return { ...content, providerData: { ...maker, fields: fields ?? {}, ...(afresh && { afresh }) } };
  }

  async #read(response: Response, tell: Tell): Promise<void> {
    for await (const batch of await this.#batches(response)) {
      for (const data of batch) {
        const deltas = this.#reader.add(data);
        this.draft.checkSize();
        for (const delta of deltas) await tell(delta);
        // A keep-alive is no value of the batch, and so no progress: proxies send those while the model is stuck.
        if (deltas.length === 0) await tell({ type: "progress" });
      }
    }
  }

  async #batches(response: Response): Promise<AsyncIterable<Iterable<unknown>> | unknown[][]> {
    const type = response.headers.get("content-type") ?? "";
    if (type.startsWith("application/json")) return [[await response.json()]];
    if (!type.startsWith("text/html")) return response.body ? batchesOf(response.body) : [];
    await response.body?.cancel();
    const { apiBase, provider } = this.prompt.endpoint;
    throw new AssayError("model.protocol", `${apiBase} answered with a web page, not with a reply.`, {
      remedy: `Check providers.${provider}.apiBase, which usually ends in /v1.`,
    });
  }
}
