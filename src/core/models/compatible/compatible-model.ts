import { setTimeout as sleep } from "node:timers/promises";
import type OpenAI from "openai";
import { AssayError, messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { abortable } from "../../../base/waiting";
import type { ModelInfo } from "../../../protocol/model";
import type { Model, ModelEvent, ModelRequest, Reply } from "../model";
import { Assembly } from "./assembly";
import { chunksOf } from "./event-stream";
import { diagnose, nameOf, observe, type Failure } from "./failure";
import { adaptationFor, recallQuirks, type Adaptation, type QuirkStore } from "./quirks";
import { wireRequest, type Target, type WireRequest } from "./request";
import type { Transport } from "./transport";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;
/** No server's context is so small that it would cut a shorter prompt to half. */
const SHORTEST_CUT_PROMPT_TOKENS = 4096;

type Tell = (event: ModelEvent) => Promise<void>;

interface Services {
  transport: Transport;
  quirks: QuirkStore;
  log: Log;
}

/** A model behind an OpenAI-compatible server. It retries what may pass, and adapts to what the model rejects. */
export class CompatibleModel implements Model {
  readonly info: ModelInfo;
  readonly #target: Target;
  readonly #services: Services;
  #warnedOfCut = false;

  constructor(info: ModelInfo, target: Target, services: Services) {
    this.info = info;
    this.#target = target;
    this.#services = services;
  }

  prepare(): Promise<void> {
    return Promise.resolve();
  }

  async reply(request: ModelRequest): Promise<Reply> {
    const { endpoint } = this.#target;
    const signal = this.#services.transport.guard(request.signal);
    const tell: Tell = async (event) => {
      signal.throwIfAborted();
      const told = request.onEvent?.(event);
      if (told) await abortable(told, signal);
    };
    const quirks = recallQuirks(this.#services.quirks, this.#quirksKey);
    if (this.info.cells === "tool") quirks.delete("no-tools");
    const adaptations: Adaptation[] = [];
    let retries = 0;
    let timeouts = 0;

    for (;;) {
      const sent = wireRequest(request, this.#target, quirks);
      const assembly = new Assembly(endpoint);
      const failure = await this.#attempt(sent, assembly, tell, signal);
      signal.throwIfAborted();
      if (!failure) {
        await this.#remember(adaptations, tell);
        await this.#warnOfCutPrompt(sent, assembly.reportedPromptTokens, tell);
        return assembly.reply(sent);
      }

      const { error, retryReason } = diagnose(failure, endpoint);
      this.#services.log.debug(`${this.info.model}: ${error.message}`);
      if (failure.kind === "refusal" && !assembly.empty) throw error;
      const adaptable = !["model.context-overflow", "model.auth", "model.quota"].includes(error.code);
      const adaptation = adaptable ? adaptationFor(failure, sent.features, quirks) : undefined;
      if (adaptation) {
        if (adaptation.quirk === "no-tools" && this.info.cells === "tool") throw this.#needsTools(error);
        quirks.add(adaptation.quirk);
        adaptations.push(adaptation);
        continue;
      }

      if (error.code === "model.timeout") timeouts += 1;
      if (!retryReason || retries >= endpoint.maxRetries || timeouts > 1) throw error;
      retries += 1;
      const delayMs = (failure.kind === "refusal" ? failure.waitMs : undefined) ?? backoffMs(retries);
      await tell({ type: "retry", attempt: retries, delayMs, reason: retryReason });
      await abortable(sleep(delayMs, undefined, { signal }), signal);
    }
  }

  /** Streams one response into the assembly. Resolves to nothing when it arrived whole. */
  async #attempt(sent: WireRequest, assembly: Assembly, tell: Tell, signal: AbortSignal): Promise<Failure | undefined> {
    const { client, apiKey } = await this.#services.transport.connect(this.#target.endpoint, signal);
    try {
      for await (const chunk of await this.#open(client, sent, signal)) {
        for (const delta of assembly.add(chunk)) await tell(delta);
      }
    } catch (error) {
      signal.throwIfAborted();
      const failure = observe(error, apiKey);
      // After the finish reason, a lost connection costs only the usage.
      if (failure.kind !== "network" || !assembly.finished) return failure;
    }
    signal.throwIfAborted();
    for (const delta of assembly.end()) await tell(delta);
    return undefined;
  }

  async #open(client: OpenAI, sent: WireRequest, signal: AbortSignal): Promise<AsyncIterable<unknown> | unknown[]> {
    const body = sent.body as unknown as OpenAI.ChatCompletionCreateParamsStreaming;
    const { data, response } = await client.chat.completions.create(body, { signal }).withResponse();
    const type = response.headers.get("content-type") ?? "";
    if (type.startsWith("application/json")) return [await response.json()];
    if (!type.startsWith("text/html")) return chunksOf(response, data.controller);
    data.controller.abort();
    const { apiBase, provider } = this.#target.endpoint;
    throw new AssayError("model.protocol", `${apiBase} answered with a web page, not with a reply.`, {
      remedy: `Check providers.${provider}.apiBase, which usually ends in /v1.`,
    });
  }

  /** What a model rejects depends on the values that it was sent, so other values get a fresh try. */
  get #quirksKey(): string {
    const { endpoint, modelId, preset } = this.#target;
    const values = [preset.temperature, preset.maxTokens, preset.reasoningEffort];
    return `model.quirks:${JSON.stringify([endpoint.apiBase, modelId, ...values])}`;
  }

  /** Called only once the changed request has succeeded, so that a misread error is never kept. */
  async #remember(adaptations: Adaptation[], tell: Tell): Promise<void> {
    const { quirks, log } = this.#services;
    const lasting = adaptations.filter((adaptation) => adaptation.lasting).map(({ quirk }) => quirk);
    if (lasting.length > 0) {
      try {
        quirks.set(this.#quirksKey, [...new Set([...recallQuirks(quirks, this.#quirksKey), ...lasting])]);
      } catch (error) {
        log.warn(`What ${this.info.model} rejects could not be stored: ${messageOf(error)}`);
      }
    }
    for (const { warning } of adaptations) {
      if (warning) await tell({ type: "warning", message: `${this.info.model} ${warning}` });
    }
  }

  async #warnOfCutPrompt(sent: WireRequest, reportedTokens: number | undefined, tell: Tell): Promise<void> {
    if (!reportedTokens || this.#warnedOfCut) return;
    // A low estimate on purpose: it leaves out tools and images, which servers count in their own ways.
    const sentTokens = Math.round(sent.messages.reduce((length, { text }) => length + text.length, 0) / 4);
    if (sentTokens < SHORTEST_CUT_PROMPT_TOKENS || reportedTokens * 2 > sentTokens) return;
    this.#warnedOfCut = true;
    const { endpoint } = this.#target;
    const setting = endpoint.provider === "ollama" ? "OLLAMA_CONTEXT_LENGTH" : "the server's context length";
    await tell({
      type: "warning",
      message:
        `${nameOf(endpoint)} read ${reportedTokens} tokens of a prompt of about ${sentTokens}: its context setting ` +
        `seems to be cutting the prompt. Raise ${setting}, and give the model's preset that contextWindowTokens.`,
    });
  }

  #needsTools(cause: AssayError): AssayError {
    return new AssayError(
      "model.rejected",
      `${this.info.model} takes no tools, but its preset sends cells as a tool.`,
      {
        remedy: 'Remove "cells": "tool" from the preset, or choose another model.',
        cause,
      },
    );
  }
}

/** Doubles with each retry. The random part keeps the children of one call from returning together. */
function backoffMs(retry: number): number {
  return Math.round(Math.min(FIRST_DELAY_MS * 2 ** (retry - 1), LONGEST_DELAY_MS) * (0.75 + Math.random() / 4));
}
