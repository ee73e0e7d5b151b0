import assert from "node:assert/strict";
import type { z } from "zod";
import { AssayError } from "../../src/base/errors";
import { configSchema } from "../../src/core/config/config";
import type { PresetSettings, ProviderSettings } from "../../src/core/config/models";
import type { Model, ModelEvent, ModelRequest, Reply } from "../../src/core/models/model";
import { ModelCatalog, type CatalogOptions } from "../../src/core/models/providers/catalog";
import type { ModelMessage, ToolSpec } from "../../src/protocol/model";
import { deltaEvent, ModelServer, type Script } from "../support/model-server";

export const GREP: ToolSpec = { name: "grep", description: "Searches.", parameters: { type: "object" } };
export const PICTURE = { mimeType: "image/png", data: "AAAA" };

const opened: { close(): Promise<void> }[] = [];

afterEach(async () => {
  await Promise.all(opened.splice(0).map((each) => each.close()));
});

export async function serve(script: Script = []) {
  const server = await ModelServer.start(script);
  opened.push(server);
  return server;
}

export function catalogOf(config: z.input<typeof configSchema>, options: Partial<CatalogOptions> = {}) {
  const log = { debug() {}, warn() {} };
  const catalog = new ModelCatalog({ config: configSchema.parse(config), quirks: new Map(), log, ...options });
  opened.push(catalog);
  return catalog;
}

export interface Setup {
  provider?: string;
  settings?: ProviderSettings;
  preset?: Partial<PresetSettings>;
}

/** A scripted server, and a model that reaches it through the real client. */
export async function connect(script: Script, setup: Setup = {}) {
  const server = await serve(script);
  const quirks = new Map<string, unknown>();
  /** As after a reload: only what was stored is kept. */
  const reopen = ({ provider = "lab", settings, preset }: Setup = setup) => {
    const providers = { [provider]: { apiBase: server.url, ...settings } };
    const catalog = catalogOf({ providers, modelPresets: { it: { model: "m", provider, ...preset } } }, { quirks });
    return { catalog, ...talkTo(catalog.resolve({ modelPreset: "it" })) };
  };
  return { server, reopen, ...reopen() };
}

export function talkTo(model: Model) {
  const events: ModelEvent[] = [];
  const eventsOf = <T extends ModelEvent["type"]>(type: T) =>
    events.filter((event): event is ModelEvent & { type: T } => event.type === type);
  return {
    model,
    eventsOf,
    streamed: (type: "text" | "reasoning") =>
      eventsOf(type)
        .map((event) => event.delta)
        .join(""),
    ask: (request: Partial<ModelRequest> = {}) =>
      model.reply({
        messages: [{ role: "user", text: "Hello" }],
        tools: [],
        signal: new AbortController().signal,
        onEvent: (event) => void events.push(event),
        ...request,
      }),
  };
}

export const SYSTEM: ModelMessage = { role: "system", text: "Be brief." };
export const QUESTION: ModelMessage = { role: "user", text: "Which year was wettest?" };

/** A reply as the next request holds it, after a trip through storage, with a result for each of its calls. */
export function answered({ text, toolCalls, providerData }: Reply): ModelMessage[] {
  const said: ModelMessage = JSON.parse(JSON.stringify({ role: "assistant", text, toolCalls, providerData }));
  return [said, ...toolCalls.map(({ id }): ModelMessage => ({ role: "tool", toolCallId: id, text: "Found it" }))];
}

/** A complete stream of these deltas, which reports no usage. */
export function streamOf(deltas: object[], finishReason = "stop") {
  return { sse: [...deltas.map((delta) => deltaEvent(delta)), deltaEvent({}, finishReason), "data: [DONE]\n\n"] };
}

export async function failureOf(work: Promise<unknown>) {
  const error = await work.then(
    () => assert.fail("It succeeded."),
    (error: unknown) => error,
  );
  assert.ok(error instanceof AssayError, String(error));
  assert.ok(error.remedy, `No remedy in: ${error.message}`);
  return error;
}

/** Runs `work` with these environment variables set, or unset where undefined. */
export async function withVariables(variables: Record<string, string | undefined>, work: () => Promise<void>) {
  const before = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
  const apply = (values: typeof variables) => {
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
  };
  apply(variables);
  try {
    await work();
  } finally {
    apply(before);
  }
}
