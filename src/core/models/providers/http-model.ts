import { setTimeout as sleep } from "node:timers/promises";
import { AssayError, messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { abortable } from "../../../base/waiting";
import type { ModelInfo } from "../../../protocol/model";
import type { Usage } from "../../../protocol/usage";
import type { Prompt } from "../apis/api";
import { featuresOf, promptFor, type Target } from "../apis/prompt";
import type { Endpoint } from "../endpoint";
import { usageOf, type ReportedUsage } from "../estimate";
import type { FactSheet } from "../http/facts";
import { diagnose, nameOf } from "../http/failure";
import { adaptationFor, recallQuirks, type Adaptation, type Quirk, type QuirkStore } from "../http/quirks";
import { Retries } from "../http/retries";
import type { Transport } from "../http/transport";
import { cutPromptWarning, smallWindowWarning, WindowGuard } from "../http/window";
import { modelInfo } from "../info";
import type { Model, ModelRequest, Reply } from "../model";
import { flatPricing } from "../prices";
import { Exchange, type Tell } from "./exchange";

/** A look-up that takes longer, as when Ollama loads a model, is waited for by the reply, whose wait the user sees. */
const PREPARE_TIMEOUT_MS = 5000;
/** No change to the request helps with these. */
const BEYOND_ADAPTING = ["model.context-overflow", "model.auth", "model.quota"];

interface Services {
  transport: Transport;
  sheet: FactSheet;
  quirks: QuirkStore;
  log: Log;
}

/** A model on a server, through any of the wire APIs. It retries what may pass, and adapts to what the model rejects. */
export class HttpModel implements Model {
  readonly #window = new WindowGuard();
  readonly #warned = new Set<string>();
  #takesTools: boolean | undefined;

  constructor(
    private readonly modelPreset: string | null,
    private readonly target: Target,
    private readonly services: Services,
  ) {}

  get info(): ModelInfo {
    const { endpoint, preset } = this.target;
    const { facts } = this.services.sheet;
    const usesTools =
      endpoint.vendor && facts.tools !== false && (this.#takesTools ??= !this.#recall().has("no-tools"));
    const { provider, destination } = endpoint;
    const info = modelInfo(preset, { ...facts, modelPreset: this.modelPreset, provider, destination, usesTools });
    // A preset can use less of a runtime's window, but it cannot make it larger.
    const most = (facts.runtime && facts.windowTokens) ?? Infinity;
    return { ...info, contextWindowTokens: Math.min(info.contextWindowTokens, most) };
  }

  async prepare(signal: AbortSignal): Promise<void> {
    const timeout = sleep(PREPARE_TIMEOUT_MS, undefined, { ref: false });
    await abortable(Promise.race([this.services.sheet.refresh(), timeout]), signal);
  }

  async reply(request: ModelRequest): Promise<Reply> {
    const { transport, sheet, log } = this.services;
    const { preset } = this.target;
    const signal = transport.guard(request.signal);
    const tell: Tell = async (event) => {
      signal.throwIfAborted();
      const told = request.onEvent?.(event);
      if (told) await abortable(told, signal);
    };
    signal.throwIfAborted();
    await abortable(sheet.settled(), signal);
    if (request.onEvent) await this.#warnOnce("window", smallWindowWarning(preset.model, sheet.facts), tell);

    const quirks = this.#recall();
    if (sheet.facts.tools === false) quirks.add("no-tools");
    if (preset.cells === "tool") quirks.delete("no-tools");
    const adaptations: Adaptation[] = [];
    const retries = new Retries(this.target.endpoint.maxRetries);

    for (;;) {
      const endpoint = this.#endpoint(quirks);
      const prompt = promptFor(request, { ...this.target, endpoint }, quirks, sheet.facts);
      this.#window.check(preset.model, prompt, sheet.facts);
      const extraBody = { ...endpoint.extraBody, ...preset.extraBody };
      const exchange = new Exchange(prompt, extraBody);
      const failure = await exchange.run(transport, tell, signal);
      signal.throwIfAborted();
      const { draft } = exchange;
      if (!failure) {
        await this.#remember(adaptations, tell);
        await this.#checkRead(prompt, draft.usage.promptTokens, tell);
        const content = exchange.content();
        return { ...content, usage: this.#usage(draft.usage, prompt, content) };
      }

      if (draft.usage.promptTokens) request.onLoss?.(this.#usage(draft.usage, prompt, draft.content([])));
      const diagnosis = diagnose(failure, endpoint);
      log.debug(`${preset.model}: ${diagnosis.error.message}`);
      const adaptable = draft.empty && !BEYOND_ADAPTING.includes(diagnosis.error.code);
      const sent = { features: featuresOf(prompt), extraFields: Object.keys(extraBody), quirks };
      const adaptation = adaptable ? adaptationFor(failure, sent) : undefined;
      if (adaptation) {
        if (adaptation.quirk === "no-tools" && preset.cells === "tool") throw this.#needsTools(diagnosis.error);
        quirks.add(adaptation.quirk);
        adaptations.push(adaptation);
        continue;
      }

      const retry = retries.after(diagnosis);
      if (!retry) throw diagnosis.error;
      await tell(retry);
      await abortable(sleep(retry.delayMs, undefined, { signal }), signal);
    }
  }

  /** An API that the config does not name gives way to the one that the model asks for. */
  #endpoint(quirks: Set<Quirk>): Endpoint {
    const { endpoint } = this.target;
    if (endpoint.apiIsSet || !quirks.has("other-api")) return endpoint;
    return { ...endpoint, api: endpoint.api === "chat" ? "responses" : "chat" };
  }

  /** The preset's price comes first, then what the server says that it charged, then the listed price. */
  #usage(reported: ReportedUsage, prompt: Prompt, content: Omit<Reply, "usage">): Usage {
    const { price } = this.target.preset;
    const usage = usageOf(reported, prompt, content, price ? flatPricing(price) : prompt.facts.pricing);
    // Other servers that report a cost do not say in what.
    const charged = !price && prompt.endpoint.provider === "openrouter" ? reported.costUsd : undefined;
    return { ...usage, costUsd: charged ?? usage.costUsd };
  }

  #recall(): Set<Quirk> {
    return recallQuirks(this.services.quirks, this.#quirksKey);
  }

  /** What a model rejects depends on the API and the values that it was sent, so others get a fresh try. */
  get #quirksKey(): string {
    const { endpoint, modelId, preset } = this.target;
    const values: unknown[] = [preset.temperature, preset.maxTokens, preset.reasoningEffort];
    if (endpoint.api !== "chat") values.push(endpoint.api, Object.keys({ ...endpoint.extraBody, ...preset.extraBody }));
    return `model.quirks:${JSON.stringify([endpoint.apiBase, modelId, ...values])}`;
  }

  /** Called only once the changed request has succeeded, so that a misread error is never kept. */
  async #remember(adaptations: Adaptation[], tell: Tell): Promise<void> {
    const { quirks, log } = this.services;
    const { model } = this.target.preset;
    const lasting = adaptations.filter((adaptation) => adaptation.lasting).map(({ quirk }) => quirk);
    if (lasting.includes("no-tools")) this.#takesTools = false;
    if (lasting.length > 0) {
      try {
        quirks.set(this.#quirksKey, [...new Set([...this.#recall(), ...lasting])]);
      } catch (error) {
        log.warn(`What ${model} rejects could not be stored: ${messageOf(error)}`);
      }
    }
    for (const { warning } of adaptations) {
      if (warning) await tell({ type: "warning", message: `${model} ${warning}` });
    }
  }

  /** Finds out whether the server read the whole prompt. */
  async #checkRead(prompt: Prompt, readTokens: number | null | undefined, tell: Tell): Promise<void> {
    if (!readTokens) return;
    const { endpoint, facts } = prompt;
    this.#window.record(this.target.preset.model, prompt, readTokens, facts);
    await this.#warnOnce("cut", cutPromptWarning(nameOf(endpoint), prompt, readTokens, facts.runtime), tell);
  }

  async #warnOnce(topic: string, message: string | undefined, tell: Tell): Promise<void> {
    if (message === undefined || this.#warned.has(topic)) return;
    this.#warned.add(topic);
    await tell({ type: "warning", message });
  }

  #needsTools(cause: AssayError): AssayError {
    const problem = `${this.target.preset.model} takes no tools, but its preset sends cells as a tool.`;
    const remedy = 'Remove "cells": "tool" from the preset, or choose another model.';
    return new AssayError("model.rejected", problem, { remedy, cause });
  }
}
