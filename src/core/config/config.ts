import { z } from "zod";
import { launcherSchema } from "./launchers";
import { presetSchema, providerSchema } from "./models";

const name = z.string().min(1);
const strings = z.record(z.string(), z.string());

const mcpServerSchema = z
  .strictObject({
    /** Follows from `command` or `url`; accepted so that entries can be pasted from other programs. */
    type: z.enum(["stdio", "http", "streamableHttp", "streamable-http"]).optional(),
    command: name.optional(),
    args: z.array(z.string()).optional(),
    env: strings.optional(),
    cwd: name.optional(),
    url: z.url({ protocol: /^https?$/, error: "expected an http or https URL" }).optional(),
    headers: strings.optional(),
    startTimeoutSeconds: z.number().positive().max(3600).optional(),
    timeoutSeconds: z.number().positive().max(86_400).optional(),
    disabled: z.boolean().optional(),
  })
  .refine((server) => (server.command === undefined) !== (server.url === undefined), {
    error: 'expected either "command", for a program to start, or "url", for a server that is running',
  });

const defaultsSchema = z.strictObject({
  model: name.optional(),
  provider: name.optional(),
  modelPreset: name.optional(),
  workspace: name.optional(),
  maxTurns: z.int().positive().default(64),
  approval: z.enum(["ask", "sandbox", "auto"]).default("ask"),
});

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  providers: z.record(name, providerSchema).default({}),
  modelPresets: z.record(name, presetSchema).default({}),
  agents: z.strictObject({ defaults: defaultsSchema.prefault({}) }).prefault({}),
  tools: z
    .strictObject({
      mcpServers: z.record(name, mcpServerSchema).default({}),
      dataFolders: z.array(name).default([]),
    })
    .prefault({}),
  launchers: z.record(name, launcherSchema).default({}),
  limits: z
    .strictObject({
      childrenPerCall: z.int().nonnegative().default(48),
      depth: z.int().nonnegative().default(4),
      childrenPerSession: z.int().nonnegative().default(1000),
      liveKernels: z.int().positive().default(8),
      treeTokens: z.int().positive().default(2_000_000),
      runUsd: z.number().positive().optional(),
      subCalls: z.int().positive().default(8),
      checkpointMegabytes: z.int().nonnegative().default(2048),
      storeMegabytes: z.int().nonnegative().default(500),
    })
    .prefault({}),
  findings: z.strictObject({ enabled: z.boolean().default(true) }).prefault({}),
  numbers: z.strictObject({ sendBack: z.boolean().default(true) }).prefault({}),
  sandbox: z.strictObject({ network: z.boolean().default(false) }).prefault({}),
});

/** The config file with every default filled in. */
export type Config = z.infer<typeof configSchema>;
export type McpServerSettings = z.infer<typeof mcpServerSchema>;

export function defaultConfig(): Config {
  return configSchema.parse({});
}
