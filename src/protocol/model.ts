export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

/** Fields of a reply that its provider wants back unchanged, and that no other provider, API or model may see. */
export interface ProviderData {
  provider: string;
  /** The first release stored neither of these. It spoke only `chat`. */
  api?: string;
  model?: string;
  /** The server no longer took the reasoning of earlier replies, so this one was made without it. */
  afresh?: boolean;
  fields: Record<string, unknown>;
}

export interface ModelInfo {
  /** As the user wrote it. */
  model: string;
  modelPreset: string | null;
  provider: string;
  /** Where the data goes, for people: a host name, "this machine". */
  destination: string;
  contextWindowTokens: number;
  /** Whether its replies have a `costUsd`. */
  priced: boolean;
  cells: "fence" | "tool";
  /** Whatever else shapes an answer, such as the temperature. */
  parameters: Record<string, unknown>;
}

/** At most one of the two. With neither, the default is meant. */
export interface ModelSelector {
  model?: string;
  modelPreset?: string;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface ModelToolCall {
  /** Never empty, and unique within a conversation. */
  id: string;
  name: string;
  /** As the model wrote them: not always valid JSON. */
  arguments: string;
}

export type ModelMessage =
  | { role: "system"; text: string }
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; toolCalls?: ModelToolCall[]; providerData?: ProviderData }
  | { role: "tool"; toolCallId: string; text: string; images?: Image[] };

/** A row of a model picker. */
export interface ModelChoice {
  selector: ModelSelector;
  label: string;
  provider: string;
  /** Where the data goes, for people. */
  destination: string;
}

/** A row of a provider picker. */
export interface ProviderInfo {
  name: string;
  label: string;
  /** Null when the user must give one. */
  apiBase: string | null;
  needsKey: boolean;
  /** The config has an entry for it. */
  configured: boolean;
}

/** What the user has entered and not yet saved. */
export interface Credentials {
  apiKey?: string;
  apiBase?: string;
}

export interface ListedModel {
  id: string;
  label: string;
  contextWindowTokens?: number;
}

/** A model that the user has picked, with what it takes to reach it. */
export interface ModelConnection {
  provider: string;
  credentials: Credentials;
  model: ListedModel;
}

/** What a test request found. */
export interface ModelTrial {
  answer: string;
  /** Null when neither the server nor the bundled data knows it. */
  contextWindowTokens: number | null;
  /** What a run would warn of, such as a small window or a setting that the model rejects. */
  warnings: string[];
}

export interface HostedModelInfo {
  id: string;
  label: string;
  /** Where the data goes, for people. */
  destination: string;
  contextWindowTokens: number;
  /** When false, requests hold no images, or no tools and no tool messages. Both default to true. */
  images?: boolean;
  tools?: boolean;
  /** Who bills for it, by its name in the bundled prices. */
  vendor?: string;
}

export interface HostedPrompt {
  messages: ModelMessage[];
  tools: ToolSpec[];
  /** The preset's `temperature`, `maxTokens`, `reasoningEffort` and `extraBody`, where it sets them. */
  parameters: Record<string, unknown>;
}

export type HostedPart =
  | { type: "text" | "reasoning"; delta: string }
  | { type: "tool-call"; call: ModelToolCall }
  /** Token counts, in the form that chat completions gives them. */
  | { type: "usage"; usage: unknown }
  /** Anything else, which shows that the model is at work. */
  | { type: "progress" };

/** The provider that stands for the models of VS Code. */
export const EDITOR_PROVIDER = "github-copilot";

export const TOUR_MODEL = "tour/weather";
