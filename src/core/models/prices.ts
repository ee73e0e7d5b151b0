import type { Provider } from "@pydantic/genai-prices";
import type { Price } from "../config/models";

/** Anthropic and OpenAI both charge this much more for a token that they write to the cache. */
const CACHE_WRITE_FACTOR = 1.25;

/** The tokens of one reply. Those read from the cache and those written to it are parts of the prompt. */
export interface BilledTokens {
  promptTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  completionTokens: number;
}

/** What one reply costs, in US dollars. */
export type Pricing = (tokens: BilledTokens) => number | null;

export interface BundledFacts {
  windowTokens?: number;
  pricing?: Pricing;
}

/** Whose prices apply: a vendor by its name in the bundled data, or whoever has this address. */
export type Seller = { providerId: string } | { providerApiUrl: string };

export function flatPricing(price: Price): Pricing {
  const { input, output, cachedInput = input, cacheWrite = input * CACHE_WRITE_FACTOR } = price;
  return ({ promptTokens, cachedTokens, cacheWriteTokens, completionTokens }) => {
    const uncached = promptTokens - cachedTokens - cacheWriteTokens;
    return (
      (uncached * input + cachedTokens * cachedInput + cacheWriteTokens * cacheWrite + completionTokens * output) / 1e6
    );
  };
}

/** What the bundled data says of a model. It is large, so it is loaded here, and it is never updated over the network. */
export async function bundledFacts(seller: Seller, modelId: string): Promise<BundledFacts> {
  const { calcPrice, findProvider } = await import("@pydantic/genai-prices");
  // Found first, since the library would otherwise take the seller from the model's name.
  const provider = findProvider(seller);
  const entry = (provider: Provider | undefined, id: string): ReturnType<typeof calcPrice> =>
    provider ? calcPrice({}, id, { providerId: provider.id }) : null;
  const found = entry(provider, modelId);
  if (!provider || !found) return {};

  const pricing: Pricing = (tokens) => {
    const usage = {
      input_tokens: tokens.promptTokens,
      cache_read_tokens: tokens.cachedTokens,
      cache_write_tokens: tokens.cacheWriteTokens,
      output_tokens: tokens.completionTokens,
    };
    return calcPrice(usage, modelId, { providerId: provider.id })?.total_price ?? null;
  };
  // Some entries have a window only under the name that OpenRouter sells them by.
  const resold = entry(findProvider({ providerId: "openrouter" }), `${provider.id}/${found.model.id}`);
  return {
    windowTokens: found.model.context_window ?? resold?.model.context_window,
    // An entry with no rates would come to zero.
    pricing: found.model_price.input_mtok === undefined ? undefined : pricing,
  };
}
