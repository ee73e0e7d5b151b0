import type { ApprovalMode } from "../../../protocol/approval";
import type { Emit } from "../../../protocol/events";
import type { ModelSelector } from "../../../protocol/model";
import type { Config } from "../../config/config";
import type { KernelServices } from "../../execution/launch";
import type { ModelCatalog } from "../../models/providers/catalog";
import type { RebuildServices } from "../../rebuild/scratch-kernel";
import type { Checkpoints } from "../../variables/checkpoints";
import type { Approver } from "../approvals";
import type { Memory } from "../memory";
import type { Toolbox } from "../toolbox";

/** What may change while Assay is open. Read it at the moment of use. */
export interface Settings {
  config: Config;
  approval: ApprovalMode;
  /** Overrides the config's default model. */
  model: ModelSelector;
}

/** What a session works with: the workspace's records, and all else from the client that started it. */
export interface Services extends KernelServices, Pick<RebuildServices, "record" | "reviewer" | "pinnedEnvironments"> {
  settings: Settings;
  models: ModelCatalog;
  toolbox: Toolbox;
  memory: Memory;
  /** Null in an ephemeral run. */
  checkpoints: Checkpoints | null;
  /** Null when there is nobody to ask. */
  approver: Approver | null;
  /** Throws unless code may run in this workspace. */
  checkTrust(): void;
  emit: Emit;
}
