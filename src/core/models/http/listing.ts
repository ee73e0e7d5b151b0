import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { Price } from "../../config/models";
import type { ListedModel } from "../../../protocol/model";
import { urlOf, type Endpoint } from "../endpoint";
import { diagnose, observe } from "./failure";
import { count, lenient, text } from "./lenient";
import type { Connection, Transport } from "./transport";

/** OpenRouter gives dollars a token, as text, and -1 for a router whose price depends on its choice. */
const perMillion = z
  .string()
  .transform((dollars) => Number(dollars) * 1e6)
  .pipe(z.number().nonnegative());
const pricing = z
  .object({
    prompt: perMillion,
    completion: perMillion,
    input_cache_read: perMillion.optional(),
    input_cache_write: perMillion.optional(),
  })
  .transform((rates): Price => ({
    input: rates.prompt,
    output: rates.completion,
    cachedInput: rates.input_cache_read,
    cacheWrite: rates.input_cache_write,
  }));

const row = z
  .object({
    id: z.string(),
    name: text,
    display_name: text,
    owned_by: text,
    // The window, as OpenRouter, vLLM, Anthropic, Groq and Mistral name it.
    context_length: count,
    max_model_len: count,
    max_input_tokens: count,
    context_window: count,
    max_context_length: count,
    pricing: lenient(pricing),
    supported_parameters: lenient(z.array(z.string())),
  })
  .transform((row) => ({
    id: row.id,
    label: row.display_name ?? row.name,
    owner: row.owned_by,
    windowTokens:
      row.context_length || row.max_model_len || row.max_input_tokens || row.context_window || row.max_context_length,
    price: row.pricing,
    tools: row.supported_parameters?.includes("tools"),
  }));
/** Ollama answers `"data": null` while it has no model. */
const listing = z.union([
  z.array(row),
  z.object({ data: z.array(row).nullable() }).transform(({ data }) => data ?? []),
]);

export type ListingRow = z.infer<typeof row>;

const NOT_FOR_CHAT = /embed|rerank|whisper|transcribe|\btts\b|dall-e|\bimagen\b|gpt-image|moderation/i;

export async function listModels(transport: Transport, endpoint: Endpoint, outer: AbortSignal): Promise<ListedModel[]> {
  // Azure lists what could be deployed, while a request must name a deployment.
  if (endpoint.provider === "azure") return [];
  const signal = transport.guard(outer);
  const connection = await transport.connect(endpoint, signal);
  const rows = await readListing(connection, endpoint, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    throw diagnose(observe(error, connection.apiKey), endpoint).error;
  });
  return rows
    .filter(({ id }) => !NOT_FOR_CHAT.test(id))
    .map(({ id: listedId, label, windowTokens }) => {
      const id = endpoint.provider === "gemini" ? listedId.replace(/^models\//, "") : listedId;
      return { id, label: label ?? id, ...(windowTokens ? { contextWindowTokens: windowTokens } : {}) };
    })
    .sort((a, b) => a.id.localeCompare(b.id));
}

export async function readListing(
  connection: Connection,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<ListingRow[]> {
  const url = urlOf(endpoint, "/models");
  if (endpoint.provider === "anthropic") url.searchParams.set("limit", "1000");
  const body = await connection.json(url, signal).catch((error: unknown) => {
    if (!(error instanceof SyntaxError)) throw error;
  });
  const parsed = listing.safeParse(body);
  if (parsed.success) return parsed.data;
  throw new AssayError("model.protocol", `${endpoint.apiBase}/models did not answer with a list of models.`, {
    remedy: "Check the address: it usually ends in /v1.",
  });
}
