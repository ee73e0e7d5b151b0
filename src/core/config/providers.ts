import type { ApiName } from "./models";

/** What Assay knows of a provider before any config. */
export interface BuiltInProvider {
  label: string;
  /** Absent when each customer has an address of their own. */
  apiBase?: string;
  /** The variables that may hold its key. A provider with none needs no key. */
  keyNames: string[];
  /** What it speaks at its own address, when that is not chat completions. */
  api?: ApiName;
  /** Its name in the bundled prices. A program that people run themselves has none. */
  vendor?: string;
  /** Other providers use its name in their model names, as in OpenRouter's `openai/gpt-4.1`. */
  makesModels?: boolean;
  /** What it demands of assistant messages, even of those that another model wrote. */
  demands?: "reasoning-content" | "thought-signature";
}

export const BUILT_IN_PROVIDERS: ReadonlyMap<string, BuiltInProvider> = new Map(
  Object.entries<BuiltInProvider>({
    openai: {
      label: "OpenAI",
      apiBase: "https://api.openai.com/v1",
      keyNames: ["OPENAI_API_KEY"],
      makesModels: true,
      api: "responses",
      vendor: "openai",
    },
    anthropic: {
      label: "Anthropic",
      apiBase: "https://api.anthropic.com/v1",
      keyNames: ["ANTHROPIC_API_KEY"],
      api: "messages",
      vendor: "anthropic",
      makesModels: true,
    },
    gemini: {
      label: "Google Gemini",
      apiBase: "https://generativelanguage.googleapis.com/v1beta/openai",
      keyNames: ["GEMINI_API_KEY"],
      vendor: "google",
      makesModels: true,
      demands: "thought-signature",
    },
    deepseek: {
      label: "DeepSeek",
      apiBase: "https://api.deepseek.com",
      keyNames: ["DEEPSEEK_API_KEY"],
      vendor: "deepseek",
      makesModels: true,
      demands: "reasoning-content",
    },
    openrouter: {
      label: "OpenRouter",
      apiBase: "https://openrouter.ai/api/v1",
      keyNames: ["OPENROUTER_API_KEY"],
      vendor: "openrouter",
    },
    azure: { label: "Azure OpenAI", keyNames: ["AZURE_OPENAI_API_KEY"], api: "responses", vendor: "azure" },
    ollama: { label: "Ollama", apiBase: "http://localhost:11434/v1", keyNames: [] },
    lmstudio: { label: "LM Studio", apiBase: "http://localhost:1234/v1", keyNames: [] },
  }),
);

/** Variables that hold model keys. No kernel inherits them. */
export const MODEL_KEY_NAMES: string[] = [
  ...[...BUILT_IN_PROVIDERS.values()].flatMap((provider) => provider.keyNames),
  "OPENAI_ADMIN_KEY",
  "ANTHROPIC_AUTH_TOKEN",
  "AZURE_OPENAI_AD_TOKEN",
  "OLLAMA_API_KEY",
  "ASSAY_LIVE_API_KEY",
];
