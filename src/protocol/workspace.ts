import type { ApprovalMode } from "./approval";
import type { ModelInfo, ModelSelector } from "./model";

/** What a client chooses for its own sessions. What is left out follows the config. */
export interface Overrides extends ModelSelector {
  approval?: ApprovalMode;
  /** Whether tables are watched. */
  findings?: boolean;
}

/** What a client brings. None of it reaches the sessions of another. */
export interface ClientSetup extends Overrides {
  workspace?: string;
  configPath?: string;
  /** An environment's name or path. */
  env?: string;
  /** The client's process variables, for its config, its keys and its kernels. By default, the server's. */
  variables?: Record<string, string>;
  /** The client answers only the approvals that a chat page shows, which those of an ephemeral run never are. */
  approvesInChat?: boolean;
}

export interface Introduction extends ClientSetup {
  /** The names of the `ClientRequests` that it answers. */
  answers: string[];
}

export interface WorkspaceInfo {
  /** The workspace's real path. */
  folder: string;
  /** Where its sessions and records are kept. */
  dataFolder: string | null;
  memoryPath: string;
  /** What the user should know about opening the store. */
  notices: string[];
  /** Slash commands, named without the slash. */
  commands: { name: string; description: string }[];
}

/** What a session's next run goes by. */
export interface SessionSettings {
  /** Null when none is set, or the one that is set cannot be used. */
  model: ModelInfo | null;
  approval: ApprovalMode;
}

export type CheckName = "config" | "store" | "model" | "sandbox" | "mcp" | "launchers";

/** A `note` is something that Assay works without. */
export interface Diagnosis {
  status: "ok" | "note" | "failed";
  detail: string;
}
