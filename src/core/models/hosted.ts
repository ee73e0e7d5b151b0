import { AssayError, messageOf } from "../../base/errors";
import { abortable } from "../../base/waiting";
import type { HostedModelInfo, HostedPart, HostedPrompt, ModelInfo, ModelToolCall } from "../../protocol/model";
import { usageOf } from "./estimate";
import { uniqueCallIds, withoutImages, withoutToolCalls } from "./history";
import type { Model, ModelRequest, Reply } from "./model";
import { isContextOverflow } from "./overflow";
import { ThinkTags } from "./think-tags";

/** Models that the embedding program supplies, as VS Code does through `vscode.lm`. */
export interface HostedProvider {
  /** For people, such as "VS Code". */
  label: string;
  /** Asked before every reply, so it should be quick. */
  models(): Promise<HostedModelInfo[]>;
  /** One reply. It may throw: an `AssayError` reaches the user as it is. Nothing is retried. */
  stream(modelId: string, request: HostedRequest): AsyncIterable<HostedPart>;
}

export type HostedRequest = HostedPrompt & { signal: AbortSignal };

/** A hosted provider's model. Hosts report no usage, so all of it is estimated. */
export class HostedModel implements Model {
  readonly #provider: HostedProvider;
  readonly #modelId: string;
  readonly #images: boolean;
  readonly #list: () => Promise<HostedModelInfo[]>;
  readonly #describe: () => ModelInfo;

  constructor(options: {
    provider: HostedProvider;
    modelId: string;
    images: boolean;
    list: () => Promise<HostedModelInfo[]>;
    /** From the latest listing, which may arrive after the model was chosen. */
    describe: () => ModelInfo;
  }) {
    this.#provider = options.provider;
    this.#modelId = options.modelId;
    this.#images = options.images;
    this.#list = options.list;
    this.#describe = options.describe;
  }

  get info(): ModelInfo {
    return this.#describe();
  }

  async prepare(signal: AbortSignal): Promise<void> {
    // A listing that fails is reported by the reply, which asks again.
    await abortable(
      this.#list().catch(() => []),
      signal,
    );
  }

  async reply(request: ModelRequest): Promise<Reply> {
    try {
      request.signal.throwIfAborted();
      return await abortable(this.#ask(request), request.signal);
    } catch (error) {
      request.signal.throwIfAborted();
      if (error instanceof AssayError) throw error;
      const code = isContextOverflow(messageOf(error)) ? "model.context-overflow" : "model.hosted";
      throw new AssayError(code, `${this.info.model} failed in ${this.#provider.label}: ${messageOf(error)}`, {
        remedy: "Try again, or choose another model.",
        cause: error,
      });
    }
  }

  async #ask(request: ModelRequest): Promise<Reply> {
    const sent = this.#fit(request, await this.#find());
    request.signal.throwIfAborted();
    const tags = new ThinkTags();
    const uniqueId = uniqueCallIds(request.messages);
    const toolCalls: ModelToolCall[] = [];
    let reasoning = "";
    for await (const part of this.#provider.stream(this.#modelId, sent)) {
      request.signal.throwIfAborted();
      if (part.type === "tool-call") {
        toolCalls.push({ ...part.call, id: uniqueId(part.call.id) });
        continue;
      }
      if (part.type === "reasoning") reasoning += part.delta;
      for (const delta of part.type === "text" ? tags.push(part.delta) : [part]) await request.onEvent?.(delta);
    }
    request.signal.throwIfAborted();
    for (const delta of tags.end()) await request.onEvent?.(delta);
    const reply = { text: tags.text, reasoning: reasoning + tags.reasoning, toolCalls };
    return { ...reply, truncated: false, usage: usageOf({}, sent, reply) };
  }

  async #find(): Promise<HostedModelInfo> {
    const models = await this.#list();
    const found = models.find((model) => model.id === this.#modelId);
    if (found) return found;
    throw new AssayError("model.not-found", `${this.#provider.label} offers no model "${this.#modelId}".`, {
      remedy:
        models.length > 0
          ? `Choose one of: ${models.map((model) => model.id).join(", ")}.`
          : "Sign in to an extension that provides models, or choose another provider.",
    });
  }

  #fit({ messages, tools, signal }: ModelRequest, model: HostedModelInfo): HostedRequest {
    const visible = this.#images && model.images !== false ? messages : withoutImages(messages);
    const { parameters } = this.info;
    if (model.tools === false) return { messages: withoutToolCalls(visible), tools: [], parameters, signal };
    return { messages: visible, tools, parameters, signal };
  }
}
