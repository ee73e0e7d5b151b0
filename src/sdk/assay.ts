import type { Approver } from "../core/agent/approvals";
import type { RunResult } from "../core/agent/hooks";
import { toRunContext } from "../core/agent/run-context";
import { Core } from "../core/core";
import { parseCommand } from "../core/sessions/commands";
import { composeMessage } from "../core/sessions/attachments";
import type { Turn } from "../core/sessions/turn";
import type { CellResult } from "../protocol/cell";
import type { Attachment } from "../protocol/conversation";
import { EnvironmentsApi } from "./environments";
import { FindingsApi } from "./findings";
import { KernelsApi } from "./kernels";
import { MemoryApi } from "./memory";
import {
  checkOptions,
  checkText,
  sessionKeyOf,
  type AssayOptions,
  type ExecuteOptions,
  type RunOptions,
} from "./options";
import { ProvenanceApi } from "./provenance";
import { resultOrThrow } from "./run-error";
import { RunStream } from "./run-stream";
import { RuntimeApi } from "./runtime";
import { SessionsApi } from "./sessions";
import type { StreamEvent } from "./stream-events";

/** The agent for one workspace. Close it, or hold it with `await using`, so that its kernels end. */
export class Assay {
  readonly environments: EnvironmentsApi;
  readonly provenance: ProvenanceApi;
  readonly findings: FindingsApi;
  readonly sessions: SessionsApi;
  readonly kernels: KernelsApi;
  readonly memory: MemoryApi;
  readonly runtime: RuntimeApi;
  readonly #core: Core;

  /** @param path A config file, which must exist. By default `config.json` in `ASSAY_HOME`, which need not. */
  static async fromConfig(path?: string, options: AssayOptions = {}): Promise<Assay> {
    checkOptions(options);
    const { workspace, env, model, modelPreset, approval, approve } = options;
    const approver: Approver | undefined =
      approve &&
      (async ({ sessionKey, agentId, name, arguments: args }) => ({
        decision: await approve({ sessionKey, agentId, name, arguments: structuredClone(args) }),
      }));
    const core = await Core.open({
      configPath: path ?? undefined,
      workspace,
      env,
      model,
      modelPreset,
      approval,
      approver,
    });
    const { models, log } = core.services;
    try {
      if (modelPreset !== undefined) models.resolve({ modelPreset });
    } catch (error) {
      await core.close();
      throw error;
    }
    for (const notice of core.workspace.notices) log.warn(notice);
    core.workspace.subscribe((event) => {
      // A notice with an action tells how a run ended, which the result says already.
      if (event.type !== "entry" || event.entry.type !== "notice") return;
      if (event.entry.level === "warning" && !event.entry.action) log.warn(event.entry.text);
    });
    return new Assay(core);
  }

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
    this.environments = new EnvironmentsApi(core);
    this.provenance = new ProvenanceApi(core.services);
    this.findings = new FindingsApi(core);
    this.sessions = new SessionsApi(core);
    this.kernels = new KernelsApi(core);
    this.memory = new MemoryApi(core);
    this.runtime = new RuntimeApi(core);
  }

  /** Rejects with a `RunError` if the run fails. Every other stop reason resolves. */
  async run(message: string, options: RunOptions = {}): Promise<RunResult> {
    return resultOrThrow(await this.#core.sessions.run(this.#turn(message, options)));
  }

  /** The run starts with the loop, and leaving the loop cancels it. */
  async *stream(message: string, options: RunOptions = {}): AsyncGenerator<StreamEvent, void> {
    yield* (await this.runStreamed(message, options)).events();
  }

  // eslint-disable-next-line @typescript-eslint/require-await -- bad options reject, as they do in `run`
  async runStreamed(message: string, options: RunOptions = {}): Promise<RunStream> {
    const turn = this.#turn(message, options);
    return new RunStream((streaming) => this.#core.sessions.run({ ...turn, ...streaming }), options.signal);
  }

  /** Runs a cell in the session's kernel, with no model and no approval. Its exception is a result, not a rejection. */
  async execute(code: string, options: ExecuteOptions = {}): Promise<CellResult> {
    checkText(code, "The code");
    return this.#core.sessions.use(sessionKeyOf(options)).execute(code, options.language ?? "python", options.signal);
  }

  /** A copy of a text or of plain data with the known secrets masked, for a program that passes results on. */
  mask<Value>(value: Value): Value {
    return this.#core.services.secrets.mask.all(value);
  }

  /** Ends runs, kernels and MCP servers. Closing twice is harmless. */
  close(): Promise<void> {
    return this.#core.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #turn(message: string, options: RunOptions): Turn {
    checkText(message, "The message");
    const sessionKey = sessionKeyOf(options);
    const { channel = "sdk", chatId = "direct", senderId = "user", media = [], ephemeral, context, signal } = options;
    const { workspace, store, settings, models } = (ephemeral ? this.#core : this.#core.sessions.get(sessionKey))
      .services;
    const selector = { model: options.model, modelPreset: options.modelPreset };
    // A model that cannot be used is the caller's mistake, and no failed run.
    if (selector.model ?? selector.modelPreset) models.resolve(selector);
    else if (!parseCommand(message)) models.resolve(store.sessions.get(sessionKey)?.model ?? settings.model);

    const images = media.map((path): Attachment => ({
      kind: "image",
      label: path.startsWith("data:") ? "An image" : path,
      path,
    }));
    return {
      request: { sessionKey, channel, chatId, senderId, message, workspace, attributes: { ...options.attributes } },
      compose: () => composeMessage(message, images, workspace),
      selector,
      context: context === undefined ? undefined : toRunContext(context),
      hooks: [...(options.hooks ?? [])],
      signal,
      ephemeral,
    };
  }
}
