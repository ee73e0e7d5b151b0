import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { AssayError, closedError, messageOf } from "../base/errors";
import { assayHome } from "../base/home";
import { stderrLog, type Log } from "../base/log";
import { expandTilde } from "../base/paths";
import type { AssayEvent } from "../protocol/events";
import type { ClientSetup, Overrides } from "../protocol/workspace";
import type { Approver } from "./agent/approvals";
import { Memory } from "./agent/memory";
import { Toolbox } from "./agent/toolbox";
import type { Services, Settings } from "./agent/tree/services";
import { loadConfig } from "./config/load";
import type { LoadedConfig } from "./config/parse";
import { updateConfig } from "./config/update";
import { KernelFactory } from "./execution/kernel-factory";
import { ModelCatalog, type CatalogOptions } from "./models/catalog";
import { Provenance } from "./provenance/provenance";
import { ConfinedCatalog } from "./sandbox/confined-catalog";
import { recover } from "./sessions/recovery";
import { SessionRegistry } from "./sessions/registry";
import { WorkspaceSelection } from "./sessions/selection";
import { openDatabase, type OpenedDatabase } from "./store/open";
import { Store } from "./store/store";
import { Checkpoints } from "./variables/checkpoints";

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

type Subscriber = (event: AssayEvent, seq: number) => unknown;

/** One workspace, wired together. The SDK is its public face. */
export class Core {
  readonly services: Services & { provenance: Provenance; checkpoints: Checkpoints };
  readonly selection: WorkspaceSelection;
  readonly #sessions: SessionRegistry;
  /** What the user should know about opening the store. */
  readonly notices: string[];
  readonly configPath: string;
  readonly isTrusted: () => boolean;
  readonly #namedConfig: boolean;
  readonly #subscribers = new Set<Subscriber>();
  #lastEvent = 0;
  #overrides: Overrides = {};
  #closing: Promise<void> | undefined;

  static async open(options: CoreOptions): Promise<Core> {
    const loaded = await loadConfig(options.configPath);
    const given = resolve(expandTilde(options.workspace ?? loaded.config.agents.defaults.workspace ?? "."));
    const database = await openDatabase({ home: assayHome(), workspace: given, log: options.log ?? stderrLog });
    let core: Core | undefined;
    try {
      core = new Core(options, await realpath(given), loaded, database);
      recover(core.services.store, core.services.emit);
      if (options.env !== undefined) await core.pinEnvironment(options.env);
      return core;
    } catch (error) {
      await core?.close().catch(() => undefined);
      database.db.close();
      throw error;
    }
  }

  private constructor(options: CoreOptions, workspace: string, loaded: LoadedConfig, database: OpenedDatabase) {
    const { log = stderrLog, secrets, hosted, trusted = () => true } = options;
    const { config, secretNames } = loaded;
    const settings: Settings = { config, approval: "ask", model: {} };
    const emit = (event: AssayEvent): void => this.#emit(event);
    const checkTrust = (): void => {
      if (trusted()) return;
      throw new AssayError("usage.untrusted", "Nothing runs in a workspace that is not trusted.", {
        remedy: "Trust it first.",
      });
    };
    const store = new Store(database.db, database.folder);
    const kernels = new KernelFactory({ log, config: () => settings.config, configPath: loaded.path });
    const sandbox = (): boolean => settings.approval === "sandbox";
    const catalog = { workspace, config, secretNames, cache: store.settings, log };
    const environments = new ConfinedCatalog(catalog, kernels.sandbox, sandbox);
    if (options.knownInterpreters) environments.setExternalSource(options.knownInterpreters);
    const provenance = new Provenance({ workspace, store, environments, sandbox, checkTrust, emit, log });

    this.services = {
      workspace,
      settings,
      store,
      kernels,
      environments,
      provenance,
      checkpoints: new Checkpoints({
        store,
        log,
        provenance,
        limitBytes: () => settings.config.limits.checkpointMegabytes * 2 ** 20,
      }),
      models: new ModelCatalog({ config, quirks: store.settings, log, secrets, hosted, fetch: options.fetch }),
      toolbox: new Toolbox(workspace, settings, kernels.sandbox, log),
      memory: new Memory(database.folder),
      approver: options.approver ?? null,
      checkTrust,
      emit,
      log,
    };
    this.isTrusted = trusted;
    this.notices = database.notices;
    this.configPath = loaded.path;
    this.#namedConfig = options.configPath !== undefined;
    this.selection = new WorkspaceSelection({
      settings: store.settings,
      generations: store.generations,
      environments,
      log,
      follow: options.followSelection,
    });
    this.#sessions = new SessionRegistry(this.services, this.selection);
    this.configure(options);
  }

  /** Throws once closing has begun, so that nothing new starts. */
  get sessions(): SessionRegistry {
    if (!this.#closing) return this.#sessions;
    throw closedError();
  }

  /** The number of the latest event. */
  get lastEvent(): number {
    return this.#lastEvent;
  }

  subscribe(listener: Subscriber): () => void {
    this.#subscribers.add(listener);
    return () => void this.#subscribers.delete(listener);
  }

  /** For this process alone: the workspace's stored choice stays as it is. */
  async pinEnvironment(nameOrPath: string): Promise<void> {
    this.selection.pin(await this.services.environments.resolve(nameOrPath));
  }

  configure({ model, modelPreset, approval }: Overrides): void {
    const { settings } = this.services;
    this.#overrides = { model, modelPreset, approval };
    settings.model = { model, modelPreset };
    settings.approval = approval ?? settings.config.agents.defaults.approval;
    for (const session of this.#sessions.open) session.root.tree.approvals.review();
  }

  /** A file with a fault rejects, and leaves the config as it was. */
  async reloadConfig(): Promise<void> {
    const { settings, models, environments } = this.services;
    const { config, secretNames } = await loadConfig(this.#namedConfig ? this.configPath : undefined);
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

  /** In this order, since each may still write through the later ones. A fault in one does not keep the rest open. */
  async #close(): Promise<void> {
    const { checkpoints, provenance, kernels, toolbox, models, store, log } = this.services;
    for (const part of [this.#sessions, checkpoints, provenance, kernels, toolbox, models, store]) {
      try {
        await part.close();
      } catch (error) {
        log.warn(`Closing did not go cleanly. ${messageOf(error)}`);
      }
    }
  }

  #emit(event: AssayEvent): void {
    const seq = ++this.#lastEvent;
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(event, seq);
      } catch (error) {
        this.services.log.warn(`A listener for ${event.type} failed: ${messageOf(error)}`);
      }
    }
  }
}
