import type { ModelInfo } from "../../protocol/model";
import type { PresetSettings } from "../config/models";
import type { BundledFacts } from "./prices";

/** Assumed when neither the preset, the server nor the bundled data knows. A refusal then leads to a summary. */
export const DEFAULT_CONTEXT_WINDOW_TOKENS = 128_000;

interface Found extends BundledFacts, Pick<ModelInfo, "modelPreset" | "provider" | "destination"> {
  /** Whether the model can be trusted to call tools. */
  usesTools: boolean;
}

/** What a preset sets, and for the rest what was found out. */
export function modelInfo(preset: PresetSettings, found: Found): ModelInfo {
  const { model, provider: _provider, contextWindowTokens, cells, images, price, ...parameters } = preset;
  const { modelPreset, provider, destination } = found;
  return {
    model,
    modelPreset,
    provider,
    destination,
    contextWindowTokens: contextWindowTokens ?? found.windowTokens ?? DEFAULT_CONTEXT_WINDOW_TOKENS,
    priced: Boolean(price ?? found.pricing),
    cells: cells ?? (found.usesTools ? "tool" : "fence"),
    parameters,
  };
}
