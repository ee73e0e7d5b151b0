import { z } from "zod";
import type { Price } from "../../config/models";
import { urlOf, type Endpoint } from "../endpoint";
import { count, fields, lenient, text } from "./lenient";
import { readListing, type ListingRow } from "./listing";
import type { Connection } from "./transport";

const ANSWER_TIMEOUT_MS = 10_000;

/** A program that people run themselves, whose context window is a setting of theirs. */
export type Runtime = "ollama" | "lmstudio" | "llama.cpp" | "vllm";

/** What a server says of one of its models. Whatever it does not say is left out. */
export interface ServerFacts {
  runtime?: Runtime;
  windowTokens?: number;
  maxOutputTokens?: number;
  price?: Price;
  tools?: boolean;
  adaptiveThinking?: boolean;
}

/** Resolves to nothing when the server has no such answer. */
type Ask = <T>(url: URL, schema: z.ZodType<T>, body?: object, timeoutMs?: number) => Promise<T | undefined>;

/** The `owned_by` that each of them puts in its list of models. */
const OWNERS = new Map<string, Runtime>([
  ["library", "ollama"],
  ["organization_owner", "lmstudio"],
  ["llamacpp", "llama.cpp"],
  ["vllm", "vllm"],
]);

const claude = z.object({
  max_input_tokens: count,
  max_tokens: count,
  capabilities: lenient(
    z.object({ thinking: z.object({ types: z.object({ adaptive: z.object({ supported: z.boolean() }) }) }) }),
  ),
});
const ollamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: count })) });
const ollamaModel = z.object({ parameters: text, remote_host: text, model_info: lenient(fields) });
const lmStudioModels = z.object({ data: z.array(z.object({ id: z.string(), loaded_context_length: count })) });
const llamaProperties = z.object({ default_generation_settings: z.object({ n_ctx: count }) });

/** Never rejects: a server that cannot say may still answer a request, and the request reports what is wrong. */
export async function askServer(
  connection: Connection,
  endpoint: Endpoint,
  modelId: string,
  signal: AbortSignal,
): Promise<ServerFacts> {
  const soon = (timeoutMs = ANSWER_TIMEOUT_MS): AbortSignal =>
    AbortSignal.any([signal, AbortSignal.timeout(timeoutMs)]);
  const ask: Ask = async (url, schema, body, timeoutMs) =>
    schema.safeParse(await connection.json(url, soon(timeoutMs), body).catch(() => undefined)).data;

  if (endpoint.provider === "anthropic" && endpoint.api === "messages") {
    const model = await ask(urlOf(endpoint, `/models/${encodeURIComponent(modelId)}`), claude);
    return {
      windowTokens: model?.max_input_tokens || undefined,
      maxOutputTokens: model?.max_tokens || undefined,
      adaptiveThinking: model?.capabilities?.thinking.types.adaptive.supported,
    };
  }
  // The other makers list only names.
  if (endpoint.atVendor && endpoint.provider !== "openrouter") return {};

  const rows = await readListing(connection, endpoint, soon()).catch(() => []);
  const row = rows.find(({ id }) => id === modelId);
  const runtime = runtimeOf(endpoint, rows);
  const loaded = runtime && (await loadedWindow(runtime, ask, endpoint, modelId));
  return {
    runtime,
    windowTokens: loaded || row?.windowTokens || undefined,
    ...(endpoint.provider === "openrouter" && { price: row?.price ?? undefined, tools: row?.tools }),
  };
}

function runtimeOf({ provider, apiBase }: Endpoint, rows: ListingRow[]): Runtime | undefined {
  if (provider === "ollama" || provider === "lmstudio") return provider;
  if (new URL(apiBase).port === "11434") return "ollama";
  return rows.map(({ owner }) => OWNERS.get(owner ?? "")).find(Boolean);
}

/** The window that the model runs with, which is often far less than it was trained for. */
async function loadedWindow(
  runtime: Runtime,
  ask: Ask,
  endpoint: Endpoint,
  modelId: string,
): Promise<number | null | undefined> {
  switch (runtime) {
    case "ollama":
      return ollamaWindow(ask, endpoint, modelId);
    case "lmstudio": {
      const models = await ask(nativeUrl(endpoint, "/api/v0/models"), lmStudioModels);
      return models?.data.find(({ id }) => id === modelId)?.loaded_context_length;
    }
    case "llama.cpp": {
      const url = nativeUrl(endpoint, "/props");
      url.searchParams.set("model", modelId);
      return (await ask(url, llamaProperties))?.default_generation_settings.n_ctx;
    }
    case "vllm":
      return undefined;
  }
}

async function ollamaWindow(ask: Ask, endpoint: Endpoint, model: string): Promise<number | null | undefined> {
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const running = async (): Promise<number | null | undefined> =>
    (await ask(nativeUrl(endpoint, "/api/ps"), ollamaRunning))?.models.find(({ name }) =>
      names.includes(name.toLowerCase()),
    )?.context_length;
  const loaded = await running();
  if (loaded) return loaded;

  const shown = await ask(nativeUrl(endpoint, "/api/show"), ollamaModel, { model });
  if (!shown) return undefined;
  const trained = count.parse(
    Object.entries(shown.model_info ?? {}).find(([key]) => /^\w+\.context_length$/.test(key))?.[1],
  );
  if (shown.remote_host) return trained;
  const own = /^num_ctx\s+(\d+)/m.exec(shown.parameters ?? "")?.[1];
  if (own) return Math.min(Number(own), trained || Infinity);
  // The default depends on the machine, and shows only once the model is loaded, which a request with no prompt does.
  await ask(nativeUrl(endpoint, "/api/generate"), z.unknown(), { model, stream: false }, endpoint.timeoutMs);
  return running();
}

/** A runtime's own API lies beside `/v1`. */
function nativeUrl(endpoint: Endpoint, path: string): URL {
  const url = new URL(endpoint.apiBase);
  url.pathname = url.pathname.replace(/(\/v1)?\/?$/, path);
  return url;
}
