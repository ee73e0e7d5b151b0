export interface Usage {
  promptTokens: number;
  completionTokens: number;
  totalTokens: number;
  /** The part of the total that providers reported. */
  providerTokens: number;
  /** The part of the total that Assay estimated. */
  estimatedTokens: number;
  /** The part of `promptTokens` that was read from the provider's cache. */
  cachedTokens: number;
  /** The part of `completionTokens` that the provider reported as reasoning. */
  reasoningTokens: number;
  /** An estimate in US dollars. Null when the price of any part is unknown. */
  costUsd: number | null;
}

export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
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

/** Fields of a reply that its provider wants back unchanged, and that no other provider may see. */
export interface ProviderData {
  provider: string;
  fields: Record<string, unknown>;
}

export type ModelMessage =
  | { role: "system"; text: string }
  | { role: "user"; text: string; images?: Image[] }
  | { role: "assistant"; text: string; toolCalls?: ModelToolCall[]; providerData?: ProviderData }
  | { role: "tool"; toolCallId: string; text: string; images?: Image[] };

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ToolSpec[];
  signal: AbortSignal;
  /** The stream is not read further until this resolves. Must not throw. */
  onEvent?(event: ModelEvent): void | Promise<void>;
}

export type ModelEvent =
  | { type: "text"; delta: string }
  | { type: "reasoning"; delta: string }
  /** The server sent something that holds nothing to show, such as a piece of a tool call. */
  | { type: "progress" }
  /** The deltas so far are void; the request is made again after the delay. */
  | { type: "retry"; attempt: number; delayMs: number; reason: string }
  | { type: "warning"; message: string };

/** A reply that arrived whole. `text` never holds reasoning. */
export interface Reply {
  text: string;
  reasoning: string;
  toolCalls: ModelToolCall[];
  /** The provider cut it off at its length limit. */
  truncated: boolean;
  usage: Usage;
  providerData?: ProviderData;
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

export interface Model {
  /** The context window and `priced` are provisional until `prepare` has resolved, and may change with a reply. */
  readonly info: ModelInfo;
  /** Looks up the context window and the price. Quick after the first time. Rejects only with the signal's reason. */
  prepare(signal: AbortSignal): Promise<void>;
  /**
   * Rejects with the signal's reason, or with an `AssayError` once retries are spent.
   * The code is `model.context-overflow` when the prompt did not fit.
   */
  reply(request: ModelRequest): Promise<Reply>;
}

/** At most one of the two. With neither, the default is meant. */
export interface ModelSelector {
  model?: string;
  modelPreset?: string;
}
