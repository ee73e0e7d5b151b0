import { resolve } from "node:path";
import { AssayError, closedError, messageOf } from "../base/errors";
import { stderrLog, type Log } from "../base/log";
import { expandTilde } from "../base/paths";
import type { ClientSetup, Overrides } from "../protocol/workspace";
import { reviewerOf, type Approver } from "./agent/approvals";
import { Toolbox } from "./agent/toolbox";
import type { Services, Settings } from "./agent/tree/services";
import { loadConfig } from "./config/load";
import type { LoadedConfig } from "./config/parse";
import { updateConfig } from "./config/update";
import { KnownSecrets } from "./environments/known-secrets";
import { thisMachine } from "./environments/machine";
import { KernelFactory } from "./execution/kernel-factory";
import { ModelCatalog, type CatalogOptions } from "./models/providers/catalog";
import type { RebuildServices } from "./rebuild/scratch-kernel";
import { ConfinedCatalog } from "./sandbox/confined-catalog";
import { SessionRegistry } from "./sessions/registry";
import { WorkspaceSelection } from "./sessions/selection";
import { Checkpoints } from "./variables/checkpoints";
import { Workspace } from "./workspace";

export interface CoreOptions extends ClientSetup, Pick<CatalogOptions, "secrets" | "hosted" | "fetch"> {
  approver?: Approver;
  log?: Log;
  /** Whether code may run in this workspace. */
  trusted?: () => boolean;
  /** The editor's interpreter. A change of it wins over the stored choice. */
  followSelection?: () => Promise<string | undefined>;
  /** The interpreters that the editor knows. */
  knownInterpreters?: () => Promise<string[]>;
}

/**
 * A workspace as one client has it. The config, the approval mode, the model, the pinned environment, the keys and the
 * process variables are that client's alone, and go with each session that it starts. The SDK is its public face.
 */
export class Core {
  readonly services: Services & RebuildServices & { checkpoints: Checkpoints };
  readonly selection: WorkspaceSelection;
  readonly configPath: string;
  readonly isTrusted: () => boolean;
  readonly #sessions: SessionRegistry;
  readonly #options: CoreOptions;
  #overrides: Overrides = {};
  #closing: Promise<void> | undefined;

  /** Opens a workspace for its first client. */
  static async open(options: CoreOptions): Promise<Core> {
    const loaded = await loadConfig(options.configPath, options.variables);
    const settings: Settings = { config: loaded.config, approval: "ask", model: {} };
    const folder = resolve(expandTilde(options.workspace ?? loaded.config.agents.defaults.workspace ?? "."));
    const workspace = await Workspace.open(folder, {
      log: options.log ?? stderrLog,
      checkpointBytes: () => settings.config.limits.checkpointMegabytes * 2 ** 20,
      budgetBytes: () => settings.config.limits.storeMegabytes * 1e6,
    });
    return new Core(workspace, options, loaded, settings).#start();
  }

  /** Adds another client to this one's workspace. The last to close closes the workspace. */
  async attach(options: CoreOptions): Promise<Core> {
    const loaded = await loadConfig(options.configPath, options.variables);
    if (this.workspace.clients.size === 0) throw closedError();
    return new Core(this.workspace, options, loaded, { config: loaded.config, approval: "ask", model: {} }).#start();
  }

  private constructor(
    readonly workspace: Workspace,
    options: CoreOptions,
    { config, secretNames, path: configPath }: LoadedConfig,
    settings: Settings,
  ) {
    const { log = stderrLog, secrets, hosted, variables, trusted = () => true } = options;
    const { folder, store, provenance, checkpoints, memory, emit } = workspace;
    const machine = variables && thisMachine(variables);
    const sandboxed = (): boolean => settings.approval === "sandbox";
    const findings = (): boolean | undefined => this.#overrides.findings;
    const kernels = new KernelFactory({ log, config: () => settings.config, findings, configPath, machine });
    const catalog = { workspace: folder, config, secretNames, cache: store.settings, log, machine };
    const environments = new ConfinedCatalog(catalog, kernels.sandbox, sandboxed);
    const known = new KnownSecrets({
      workspace: folder,
      config: () => settings.config,
      machine: machine ?? thisMachine(),
    });
    const savedKey = async (provider: string): Promise<string | undefined> => {
      const apiKey = await secrets?.(provider);
      if (apiKey) known.learn({ apiKey });
      return apiKey;
    };
    if (options.knownInterpreters) environments.setExternalSource(options.knownInterpreters);

    this.services = {
      workspace: folder,
      settings,
      store,
      kernels,
      environments,
      secrets: known,
      provenance,
      checkpoints,
      models: new ModelCatalog({
        config,
        quirks: store.settings,
        log,
        secrets: savedKey,
        hosted,
        variables,
        fetch: options.fetch,
      }),
      toolbox: new Toolbox(folder, settings, kernels.sandbox, log, variables),
      memory,
      approver: options.approver ?? null,
      record: workspace.record,
      reviewer: reviewerOf(options.approver, () => this.#overrides.approval),
      pinnedEnvironments: () => this.selection.pinned,
      sandboxed,
      checkTrust() {
        if (trusted()) return;
        throw new AssayError("usage.untrusted", "Nothing runs in a workspace that is not trusted.", {
          remedy: "Trust it first.",
        });
      },
      emit,
      log,
    };
    this.isTrusted = trusted;
    this.configPath = configPath;
    this.#options = options;
    this.selection = new WorkspaceSelection({
      settings: store.settings,
      generations: store.generations,
      environments,
      log,
      follow: options.followSelection,
    });
    this.#sessions = new SessionRegistry(this.services, this.selection, workspace.sessionsInUse);
    workspace.clients.add(this);
    this.configure(options);
  }

  /** Throws once closing has begun, so that nothing new starts. */
  get sessions(): SessionRegistry {
    if (!this.#closing) return this.#sessions;
    throw closedError();
  }

  /** For this client's sessions alone: the workspace's stored choice stays as it is. */
  async pinEnvironment(nameOrPath: string): Promise<void> {
    this.selection.pin(await this.services.environments.resolve(nameOrPath));
  }

  configure({ model, modelPreset, approval, findings }: Overrides): void {
    const { settings } = this.services;
    this.#overrides = { model, modelPreset, approval, findings };
    settings.model = { model, modelPreset };
    settings.approval = approval ?? settings.config.agents.defaults.approval;
    for (const session of this.#sessions.open) session.root.tree.approvals.review();
  }

  /** A file with a fault rejects, and leaves the config as it was. */
  async reloadConfig(): Promise<void> {
    const { settings, models, environments } = this.services;
    const { configPath, variables } = this.#options;
    const { config, secretNames } = await loadConfig(configPath && this.configPath, variables);
    settings.config = config;
    models.reconfigure(config);
    environments.reconfigure(config, secretNames);
    this.configure(this.#overrides);
  }

  async updateConfig(path: string[], value: unknown): Promise<void> {
    await updateConfig(this.configPath, path, value);
    await this.reloadConfig();
  }

  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #start(): Promise<this> {
    try {
      if (this.#options.env !== undefined) await this.pinEnvironment(this.#options.env);
      return this;
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  /** In this order, since each may still write through the later ones. */
  async #close(): Promise<void> {
    const { checkpoints, provenance, kernels, toolbox, models, store } = this.services;
    const { clients } = this.workspace;
    await this.#closeEach([this.#sessions]);
    // Another client may close the store as soon as this one has left.
    if (clients.size > 1) await this.#closeEach([kernels]);
    clients.delete(this);
    const isLast = clients.size === 0;
    await this.#closeEach(isLast ? [checkpoints, provenance, kernels, toolbox, models, store] : [toolbox, models]);
  }

  /** A fault in one does not keep the rest open. */
  async #closeEach(parts: { close(): unknown }[]): Promise<void> {
    for (const part of parts) {
      try {
        await part.close();
      } catch (error) {
        this.services.log.warn(`Closing did not go cleanly. ${messageOf(error)}`);
      }
    }
  }
}
