import { z } from "zod";

/** Fields that are added to each request as they are written. */
const extraBody = z.record(z.string(), z.unknown());

const apiSchema = z.enum(["chat", "responses", "messages"]);

/** In US dollars for a million tokens. */
const priceSchema = z.strictObject({
  input: z.number().nonnegative(),
  /** For tokens read from the cache. By default, as `input`. */
  cachedInput: z.number().nonnegative().optional(),
  /** For tokens written to it, where the server counts those apart. By default, a quarter more than `input`. */
  cacheWrite: z.number().nonnegative().optional(),
  output: z.number().nonnegative(),
});

/** One entry of `providers`. What it leaves out comes from the built-in provider of the same name. */
export const providerSchema = z.strictObject({
  api: apiSchema.optional(),
  apiKey: z.string().optional(),
  apiBase: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL, such as "http://127.0.0.1:8000/v1"' })
    .optional(),
  extraHeaders: z.record(z.string(), z.string()).optional(),
  extraBody: extraBody.optional(),
  /** How long the server may stay silent, before its reply or within it. */
  timeoutSeconds: z.number().positive().max(86_400).optional(),
  maxRetries: z.int().min(0).max(20).optional(),
});

/** One entry of `modelPresets`. */
export const presetSchema = z.strictObject({
  model: z.string().min(1),
  provider: z.string().min(1).optional(),
  contextWindowTokens: z.int().positive().optional(),
  maxTokens: z.int().positive().optional(),
  temperature: z.number().min(0).max(2).optional(),
  reasoningEffort: z.string().min(1).optional(),
  price: priceSchema.optional(),
  cells: z.enum(["fence", "tool"]).optional(),
  /** False keeps figures and attached images from this model. */
  images: z.boolean().optional(),
  extraBody: extraBody.optional(),
});

export type ApiName = z.infer<typeof apiSchema>;
export type Price = z.infer<typeof priceSchema>;
export type ProviderSettings = z.infer<typeof providerSchema>;
export type PresetSettings = z.infer<typeof presetSchema>;
