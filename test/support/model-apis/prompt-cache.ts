import { digest, type Dialect, type ScriptedUsage } from "./dialect";

/** Anthropic looks this many blocks back from a mark. */
const LOOKBACK = 20;

/** Counts a prompt at four characters a token, and reports the part of it that an earlier prompt began with. */
export class PromptCache {
  readonly #prefixes = new Set<string>();

  usageOf(model: string, { pieces, marked }: ReturnType<Dialect["cacheable"]>): ScriptedUsage {
    let [hash, tokens] = [model, 0];
    const prefixes = pieces.map((piece) => {
      const json = JSON.stringify(piece ?? null);
      const counted = json.replace(/,"cache_control":\{.*?\}/, "").replace(/[\w+/]{4000,}/g, "i".repeat(4000));
      hash = digest(hash, piece);
      tokens += Math.ceil(counted.length / 4);
      return { hash, tokens, kept: !marked || json.includes('"cache_control"') };
    });
    const reachable = prefixes.filter((_, at) => prefixes.slice(at, at + LOOKBACK).some(({ kept }) => kept));
    const read = reachable.findLast(({ hash }) => this.#prefixes.has(hash))?.tokens ?? 0;
    const kept = prefixes.filter((prefix) => prefix.kept);
    for (const prefix of kept) this.#prefixes.add(prefix.hash);
    const written = marked ? (kept.at(-1)?.tokens ?? 0) - read : 0;
    return {
      prompt_tokens: tokens,
      completion_tokens: 50,
      total_tokens: tokens + 50,
      prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
    };
  }
}
