import { AssayError, messageOf } from "../../../base/errors";
import { abortable } from "../../../base/waiting";
import type { HostedModelInfo, HostedPart, HostedPrompt, ModelInfo, ModelToolCall } from "../../../protocol/model";
import type { PresetSettings } from "../../config/models";
import { chatUsage } from "../apis/chat/usage";
import { usageOf, type ReportedUsage } from "../estimate";
import { uniqueCallIds, withoutImages, withoutTools } from "../history";
import { modelInfo } from "../info";
import type { Model, ModelRequest, Reply } from "../model";
import { isContextOverflow } from "../overflow";
import { bundledFacts, flatPricing, type Pricing } from "../prices";
import { ThinkTags } from "../think-tags";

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

interface HostedOptions {
  providerName: string;
  provider: HostedProvider;
  modelId: string;
  preset: PresetSettings;
  modelPreset: string | null;
  list: () => Promise<HostedModelInfo[]>;
  /** From the latest listing, which may arrive after the model was chosen. */
  listed: () => HostedModelInfo | undefined;
}

/** A hosted provider's model. Its usage is estimated unless the provider reports it. */
export class HostedModel implements Model {
  #pricing: Pricing | undefined;

  constructor(private readonly options: HostedOptions) {}

  get info(): ModelInfo {
    const { preset, modelPreset, providerName, provider } = this.options;
    const listed = this.options.listed();
    return modelInfo(preset, {
      modelPreset,
      provider: providerName,
      destination: listed?.destination ?? provider.label,
      windowTokens: listed?.contextWindowTokens,
      pricing: this.#pricing,
      usesTools: listed?.tools !== false,
    });
  }

  async prepare(signal: AbortSignal): Promise<void> {
    // A listing that fails is reported by the reply, which asks again.
    await abortable(
      this.#find().catch(() => undefined),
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
      throw new AssayError(code, `${this.info.model} failed in ${this.options.provider.label}: ${messageOf(error)}`, {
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
    let reported: ReportedUsage = {};
    for await (const part of this.options.provider.stream(this.options.modelId, sent)) {
      request.signal.throwIfAborted();
      if (part.type === "tool-call") toolCalls.push({ ...part.call, id: uniqueId(part.call.id) });
      if (part.type === "usage") reported = chatUsage.safeParse(part.usage).data ?? reported;
      if (part.type === "reasoning") reasoning += part.delta;
      const deltas = part.type === "text" ? tags.push(part.delta) : part.type === "reasoning" ? [part] : [];
      for (const delta of deltas) await request.onEvent?.(delta);
      if (deltas.length === 0) await request.onEvent?.({ type: "progress" });
    }
    request.signal.throwIfAborted();
    for (const delta of tags.end()) await request.onEvent?.(delta);
    const reply = { text: tags.text, reasoning: reasoning + tags.reasoning, toolCalls };
    const { price } = this.options.preset;
    return {
      ...reply,
      truncated: false,
      usage: usageOf(reported, sent, reply, price ? flatPricing(price) : this.#pricing),
    };
  }

  async #find(): Promise<HostedModelInfo> {
    const models = await this.options.list();
    const found = models.find((model) => model.id === this.options.modelId);
    if (found?.vendor) this.#pricing ??= (await bundledFacts({ providerId: found.vendor }, found.id)).pricing;
    if (found) return found;
    throw new AssayError(
      "model.not-found",
      `${this.options.provider.label} offers no model "${this.options.modelId}".`,
      {
        remedy:
          models.length > 0
            ? `Choose one of: ${models.map((model) => model.id).join(", ")}.`
            : "Sign in to an extension that provides models, or choose another provider.",
      },
    );
  }

  #fit({ messages, tools, signal }: ModelRequest, model: HostedModelInfo): HostedRequest {
    const visible = this.options.preset.images !== false && model.images !== false ? messages : withoutImages(messages);
    const { parameters } = this.info;
    if (model.tools === false) return { ...withoutTools({ messages: visible, tools }), parameters, signal };
    return { messages: visible, tools, parameters, signal };
  }
}
