export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

/** Fields of a reply that its provider wants back unchanged, and that no other provider may see. */
export interface ProviderData {
  provider: string;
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
