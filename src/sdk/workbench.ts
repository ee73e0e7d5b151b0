import { AssayError } from "../base/errors";
import type { Approver } from "../core/agent/approvals";
import type { Agent } from "../core/agent/tree/agent";
import type { Config } from "../core/config/config";
import { updateConfig } from "../core/config/update";
import { Core, type CoreOptions, type Overrides } from "../core/core";
import type { EnvironmentCatalog } from "../core/environments/catalog";
import type { Kernel } from "../core/kernels/kernel";
import type { ModelCatalog } from "../core/models/catalog";
import type { Provenance } from "../core/provenance/provenance";
import { sandboxAvailable } from "../core/sandbox/support";
import { COMMANDS, parseCommand } from "../core/sessions/commands";
import { composeLetter } from "../core/sessions/letters";
import { rewind } from "../core/sessions/rewind";
import type { Session } from "../core/sessions/session";
import type { Turn } from "../core/sessions/turn";
import { viewOf } from "../core/sessions/view";
import type { Store } from "../core/store/store";
import type { Checkpoints } from "../core/variables/checkpoints";
import type { AgentAddress } from "../protocol/agent";
import type { ApprovalAnswer, ApprovalMode } from "../protocol/approval";
import type { Attachment, ConversationView, SessionSummary } from "../protocol/conversation";
import type { Language, Selection } from "../protocol/environment";
import type { AssayEvent } from "../protocol/events";
import type { ModelInfo, ModelSelector } from "../protocol/model";
import { Assay } from "./assay";

export { assayHome, defaultConfigPath } from "../core/config/home";
export { loadConfig } from "../core/config/load";
export { ConfigLoadError } from "../core/config/load-error";
export { sameEnvironment } from "../core/environments/identity";
export { isTooOld, OLDEST_PYTHON } from "../protocol/environment";
export { AssayError, codeOf, messageOf } from "../base/errors";
export { EDITOR_PROVIDER } from "../core/config/providers";
export { TOUR_MODEL } from "../core/models/tour/tour";
export { NO_USAGE } from "../protocol/usage";
export { rootAgentId } from "../core/store/tables/sessions";
export { abortable } from "../base/waiting";

export interface WorkbenchOptions extends Omit<CoreOptions, "approver"> {
  /** `interactive` announces each request as an event, and waits for `answer`. */
  approver?: Approver | "interactive";
}

type Answers = Map<string, (answer: ApprovalAnswer) => void>;

/** The SDK, and what the editor and the CLI need beyond it: live events, views and steering. It is not public. */
export class Workbench {
  readonly assay: Assay;
  readonly workspace: string;
  readonly store: Store;
  readonly models: ModelCatalog;
  readonly environments: EnvironmentCatalog;
  readonly provenance: Provenance;
  readonly checkpoints: Checkpoints;
  readonly notices: string[];
  readonly configPath: string;
  readonly memoryPath: string;
  readonly commands = COMMANDS.map(({ name, description }) => ({ name, description }));

  static async open({ approver, ...options }: WorkbenchOptions): Promise<Workbench> {
    const answers: Answers = new Map();
    const interactive: Approver = ({ approvalId }, signal) =>
      new Promise((resolve) => {
        answers.set(approvalId, resolve);
        signal.addEventListener("abort", () => answers.delete(approvalId));
      });
    interactive.needsPage = true;
    return new Workbench(
      await Core.open({ ...options, approver: approver === "interactive" ? interactive : approver }),
      answers,
    );
  }

  private constructor(
    private readonly core: Core,
    private readonly answers: Answers,
  ) {
    const { services } = core;
    this.assay = new Assay(core);
    this.workspace = services.workspace;
    this.store = services.store;
    this.models = services.models;
    this.environments = services.environments;
    this.provenance = services.provenance;
    this.checkpoints = services.checkpoints;
    this.notices = core.notices;
    this.configPath = core.configPath;
    this.memoryPath = services.memory.path;
  }

  get config(): Config {
    return this.core.services.settings.config;
  }

  get approval(): ApprovalMode {
    return this.core.services.settings.approval;
  }

  subscribe(listener: (event: AssayEvent) => void): () => void {
    return this.core.subscribe(listener);
  }

  /** Sets all three; one that is left out follows the config again. */
  configure(overrides: Overrides): void {
    this.core.configure(overrides);
  }

  pinEnvironment(nameOrPath: string): Promise<void> {
    return this.core.pinEnvironment(nameOrPath);
  }

  reloadConfig(): Promise<void> {
    return this.core.reloadConfig();
  }

  async updateConfig(path: string[], value: unknown): Promise<void> {
    await updateConfig(this.configPath, path, value);
    await this.reloadConfig();
  }

  view({ sessionKey, agentId }: AgentAddress): ConversationView {
    return viewOf(this.#session(sessionKey), agentId);
  }

  /** Starts a run and waits for it, or steers the one in progress. A failed run shows as a notice. */
  async send(
    address: AgentAddress,
    text: string,
    { attachments = [] }: { attachments?: Attachment[] } = {},
  ): Promise<void> {
    const letter = await composeLetter(text, attachments, this.workspace);
    const agent = this.#agent(address);
    if (agent?.assignment === null) {
      if (parseCommand(text) || !agent.inbox.post(letter))
        await this.#run(address.sessionKey, text, () => Promise.resolve(letter));
    } else if (!agent?.inbox.post(letter)) {
      throw new AssayError("usage.child-ended", "This agent has ended, and takes no more messages.");
    }
  }

  /** Carries on from where the last run ended. */
  retry(sessionKey: string): Promise<void> {
    const { transcript } = this.#session(sessionKey).root;
    return this.#run(sessionKey, "", () => {
      const last = transcript.messages().findLast(({ assay }) => assay !== "command");
      if (last?.role === "assistant" || last?.interrupted) transcript.note("The user asks you to carry on.");
      return Promise.resolve(null);
    });
  }

  /** Replaces an earlier question, and runs from there. */
  async rewind(sessionKey: string, entryId: string, text: string): Promise<void> {
    const session = this.#session(sessionKey);
    await session.stop();
    await this.#run(sessionKey, text, (signal) => rewind(session.root, entryId, text, signal));
  }

  stop(address: AgentAddress): void {
    const agent = this.#agent(address);
    if (agent?.parent) void agent.parent.children.stop(agent.key.agentId);
    else if (agent) void this.#session(address.sessionKey).stop();
  }

  stopCell(sessionKey: string, cellId: string): void {
    const agents = [...this.#session(sessionKey).root.tree.agents.values()];
    agents
      .flatMap(({ runner }) => runner.cells)
      .find(({ cell }) => cell.cellId === cellId)
      ?.stop();
  }

  answer(approvalId: string, answer: ApprovalAnswer): void {
    this.answers.get(approvalId)?.(answer);
  }

  selection(sessionKey: string): Promise<Selection> {
    return this.#session(sessionKey).selection.current();
  }

  hasOwnSelection(sessionKey: string): boolean {
    const { python, r } = this.#session(sessionKey).selection.own;
    return python !== null || r !== null;
  }

  /** Drops the session's own choice of one language's environment, or of both. */
  followWorkspace(sessionKey: string, language?: Language): void {
    const { selection } = this.#session(sessionKey);
    selection.set(language ? { ...selection.own, [language]: null } : { python: null, r: null });
  }

  /** Null when none is set, or the one that is set cannot be used. */
  modelOf(sessionKey: string): ModelInfo | null {
    try {
      return this.#session(sessionKey).model().info;
    } catch {
      return null;
    }
  }

  setSessionModel(sessionKey: string, selector: ModelSelector | null): void {
    this.#session(sessionKey).setModel(selector);
  }

  renameSession(sessionKey: string, title: string): void {
    this.store.sessions.rename(sessionKey, title);
    this.core.services.emit({ type: "sessions.changed" });
  }

  sessionsWithChildren(): SessionSummary[] {
    return this.store.sessions.withChildren();
  }

  /** The live one; none is started. */
  kernel(address: AgentAddress, language: Language): Kernel | undefined {
    return this.#agent(address)?.runner.kernels[language].kernel;
  }

  isRestorable(address: AgentAddress): boolean {
    return this.#agent(address)?.runner.restorable ?? false;
  }

  /** Frees its memory. A root's kernel comes back from its checkpoint at the next cell. */
  async shutDownKernel(address: AgentAddress, language: Language): Promise<void> {
    await this.#agent(address)?.runner.kernels[language].shutDown();
  }

  sandboxAvailable(): Promise<boolean> {
    return sandboxAvailable(this.workspace);
  }

  async #run(sessionKey: string, message: string, compose: Turn["compose"]): Promise<void> {
    const request = {
      sessionKey,
      channel: "editor",
      chatId: "direct",
      senderId: "user",
      message,
      workspace: this.workspace,
      attributes: {},
    };
    await this.core.sessions.run({ request, compose });
  }

  /** Undefined for a child that has ended. */
  #agent({ sessionKey, agentId }: AgentAddress): Agent | undefined {
    const { root } = this.#session(sessionKey);
    return agentId === undefined ? root : root.tree.agents.get(agentId);
  }

  #session(sessionKey: string): Session {
    return this.core.sessions.get(sessionKey);
  }
}
