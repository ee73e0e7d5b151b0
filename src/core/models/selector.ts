import type { ModelInfo, ModelSelector } from "../../protocol/model";
import type { Config } from "../config/config";

/** Where one word may name either, a preset's name wins. */
export function selectorFor(name: string, { modelPresets }: Config): ModelSelector {
  return Object.hasOwn(modelPresets, name) ? { modelPreset: name } : { model: name };
}

/** All about a model that could change its answer. */
export function modelIdentity({ provider, model, parameters }: ModelInfo): unknown {
  return [provider, model, parameters];
}
