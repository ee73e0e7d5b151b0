import type { ModelInfo, ModelMessage, ModelToolCall, ProviderData, ToolSpec } from "../../protocol/model";
import type { Usage } from "../../protocol/usage";

export interface ModelRequest {
  messages: ModelMessage[];
  tools: ToolSpec[];
  signal: AbortSignal;
  /** The stream is not read further until this resolves. Must not throw. */
  onEvent?(event: ModelEvent): void | Promise<void>;
  /** Gets the usage of each reply that broke off or was withheld, since that is billed too. */
  onLoss?(usage: Usage): void;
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
