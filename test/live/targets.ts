import assert from "node:assert/strict";
import { BUILT_IN_PROVIDERS } from "../../src/core/config/providers";
import { APIS } from "../support/model-server";
import { OLLAMA_MODEL } from "./ollama";

export interface Target {
  provider: string;
  model: string;
  /** With none, the target is the vendor's own address, or for Ollama the one that the suite starts. */
  settings: { api?: string; apiBase?: string; apiKey?: string };
  preset: object;
  /** A model that can do a real analysis, and whose vendor caches. */
  capable: boolean;
}

/** An inexpensive model of each vendor. */
const VENDOR_MODELS = {
  openai: "gpt-5.6-luna",
  anthropic: "claude-sonnet-5-5",
  openrouter: "anthropic/claude-sonnet-4.6",
  gemini: "gemini-3.5-flash",
  deepseek: "deepseek-v4-flash",
};

const { env } = process;

function target(provider: string, model: string, settings: Target["settings"] = {}): Target {
  const capable = BUILT_IN_PROVIDERS.get(provider)?.vendor !== undefined;
  const maxTokens = Number(env.ASSAY_LIVE_MAX_TOKENS ?? (capable ? 8192 : 2048));
  const preset = capable ? { maxTokens, reasoningEffort: "low" } : { maxTokens, temperature: 0 };
  return { provider, model, settings, preset, capable };
}

/** The one that the variables name. Or else Ollama over each API, and each vendor whose key is set. */
export function targets(): Target[] {
  if (env.ASSAY_LIVE_MODEL || env.ASSAY_LIVE_API_BASE || env.ASSAY_LIVE_PROVIDER) {
    assert.ok(
      env.ASSAY_LIVE_MODEL && (env.ASSAY_LIVE_API_BASE ?? env.ASSAY_LIVE_PROVIDER),
      "Set ASSAY_LIVE_MODEL, and ASSAY_LIVE_API_BASE or ASSAY_LIVE_PROVIDER. See docs/models.md.",
    );
    const apiKey = env.ASSAY_LIVE_API_KEY && "${ASSAY_LIVE_API_KEY}";
    const settings = { api: env.ASSAY_LIVE_API, apiBase: env.ASSAY_LIVE_API_BASE, apiKey };
    return [target(env.ASSAY_LIVE_PROVIDER ?? "live", env.ASSAY_LIVE_MODEL, settings)];
  }
  const local = APIS.map((api) => ({
    ...target("ollama", OLLAMA_MODEL, { api }),
    preset: { maxTokens: 48, temperature: 0 },
  }));
  const vendors = Object.entries(VENDOR_MODELS)
    .filter(([provider]) => BUILT_IN_PROVIDERS.get(provider)!.keyNames.some((name) => env[name]))
    .map(([provider, model]) => target(provider, model));
  return [...vendors, ...local];
}
