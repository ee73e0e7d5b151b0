import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { ListedModel } from "../../../protocol/model";
import type { Endpoint } from "../endpoint";
import { diagnose, observe } from "./failure";
import type { Transport } from "./transport";

const size = z.int().positive().optional().catch(undefined);
const text = z.string().optional().catch(undefined);
const rows = z.array(
  z.object({ id: z.string(), name: text, display_name: text, context_length: size, max_model_len: size }),
);
/** Ollama answers `"data": null` while it has no model. */
const listing = z.union([rows, z.object({ data: rows.nullable() }).transform(({ data }) => data ?? [])]);

const NOT_FOR_CHAT = /embed|rerank|whisper|transcribe|\btts\b|dall-e|\bimagen\b|gpt-image|moderation/i;

export async function listModels(transport: Transport, endpoint: Endpoint, outer: AbortSignal): Promise<ListedModel[]> {
  // Azure lists what could be deployed, while a request must name a deployment.
  if (endpoint.provider === "azure") return [];
  const signal = transport.guard(outer);
  // Anthropic's compatibility layer covers chat alone; its own listing has the same shape, in pages.
  const anthropic = endpoint.provider === "anthropic";
  const { client, apiKey } = await transport.connect(
    endpoint,
    signal,
    anthropic ? (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }) : undefined,
  );
  let body: unknown;
  try {
    body = await client.get("/models", { signal, query: anthropic ? { limit: 1000 } : undefined });
  } catch (error) {
    signal.throwIfAborted();
    throw diagnose(observe(error, apiKey), endpoint).error;
  }
  const parsed = listing.safeParse(body);
  if (!parsed.success) {
    throw new AssayError("model.protocol", `${endpoint.apiBase}/models did not answer with a list of models.`, {
      remedy: "Check the address: it usually ends in /v1.",
    });
  }
  return parsed.data
    .filter(({ id }) => !NOT_FOR_CHAT.test(id))
    .map((row) => {
      const id = endpoint.provider === "gemini" ? row.id.replace(/^models\//, "") : row.id;
      const contextWindowTokens = row.context_length ?? row.max_model_len;
      return { id, label: row.display_name ?? row.name ?? id, ...(contextWindowTokens ? { contextWindowTokens } : {}) };
    })
    .sort((a, b) => a.id.localeCompare(b.id));
}
