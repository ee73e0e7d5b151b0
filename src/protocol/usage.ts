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

export const NO_USAGE: Usage = Object.freeze({
  promptTokens: 0,
  completionTokens: 0,
  totalTokens: 0,
  providerTokens: 0,
  estimatedTokens: 0,
  cachedTokens: 0,
  reasoningTokens: 0,
  costUsd: 0,
});

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    promptTokens: a.promptTokens + b.promptTokens,
    completionTokens: a.completionTokens + b.completionTokens,
    totalTokens: a.totalTokens + b.totalTokens,
    providerTokens: a.providerTokens + b.providerTokens,
    estimatedTokens: a.estimatedTokens + b.estimatedTokens,
    cachedTokens: a.cachedTokens + b.cachedTokens,
    reasoningTokens: a.reasoningTokens + b.reasoningTokens,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
  };
}

/** Usage as it was stored. The first release recorded no cost, so whatever it spent has an unknown one. */
export function storedUsage(stored: Partial<Usage>): Usage {
  return { ...NO_USAGE, costUsd: stored.totalTokens ? null : 0, ...stored };
}

const CENTS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const LESS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", maximumSignificantDigits: 2 });

/** "$1.25", "$0.0042" or "unknown". What cost anything is never rounded to nothing. */
export function formatCost(costUsd: number | null): string {
  if (costUsd === null) return "unknown";
  return (costUsd > 0 && costUsd < 0.01 ? LESS : CENTS).format(costUsd);
}

/** For a place with no other label: "est. $1.25" or "cost unknown". */
export function describeCost({ costUsd }: Usage): string {
  return costUsd === null ? "cost unknown" : `est. ${formatCost(costUsd)}`;
}
