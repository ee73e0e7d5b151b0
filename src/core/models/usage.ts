import type { Usage } from "./model";

export const NO_USAGE: Usage = Object.freeze({
  promptTokens: 0,
  completionTokens: 0,
  totalTokens: 0,
  providerTokens: 0,
  estimatedTokens: 0,
});

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    promptTokens: a.promptTokens + b.promptTokens,
    completionTokens: a.completionTokens + b.completionTokens,
    totalTokens: a.totalTokens + b.totalTokens,
    providerTokens: a.providerTokens + b.providerTokens,
    estimatedTokens: a.estimatedTokens + b.estimatedTokens,
  };
}
