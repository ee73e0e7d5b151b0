import { z } from "zod";

/** Fields that are added to each request as they are written. */
const extraBody = z.record(z.string(), z.unknown());

/** One entry of `providers`. What it leaves out comes from the built-in provider of the same name. */
export const providerSchema = z.strictObject({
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
  cells: z.enum(["fence", "tool"]).optional(),
  /** False keeps figures and attached images from this model. */
  images: z.boolean().optional(),
  extraBody: extraBody.optional(),
});

export type ProviderSettings = z.infer<typeof providerSchema>;
export type PresetSettings = z.infer<typeof presetSchema>;
