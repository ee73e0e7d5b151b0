import type { Log } from "../base/log";
import type { ApprovalMode } from "../protocol/approval";
import type { Emit } from "../protocol/events";
import type { ModelSelector } from "../protocol/model";
import type { Approver } from "./agent/approvals";
import type { Toolbox } from "./agent/toolbox";
import type { Config } from "./config/config";
import type { EnvironmentCatalog } from "./environments/catalog";
import type { KernelFactory } from "./execution/kernel-factory";
import type { ModelCatalog } from "./models/catalog";
import type { Provenance } from "./provenance/provenance";
import type { Memory } from "./sessions/memory";
import type { Store } from "./store/store";
import type { Checkpoints } from "./variables/checkpoints";

/** What may change while Assay is open. Read it at the moment of use. */
export interface Settings {
  config: Config;
  approval: ApprovalMode;
  /** Overrides the config's default model. */
  model: ModelSelector;
}

/** What all sessions of one workspace share. */
export interface Services {
  workspace: string;
  settings: Settings;
  store: Store;
  kernels: KernelFactory;
  environments: EnvironmentCatalog;
  models: ModelCatalog;
  toolbox: Toolbox;
  memory: Memory;
  /** Null in an ephemeral run, which leaves nothing on disk. */
  provenance: Provenance | null;
  checkpoints: Checkpoints | null;
  /** Null when there is nobody to ask. */
  approver: Approver | null;
  /** Throws unless code may run in this workspace. */
  checkTrust(): void;
  emit: Emit;
  log: Log;
}
