import type { ProposedEdit } from "../../protocol/approval";
import type { Image, ToolSpec } from "../../protocol/model";

/**
 * What a tool can do decides when it needs approval: `read` never does, `write` does in `ask` mode, and `external`
 * (it acts outside any sandbox) does in every mode but `auto`.
 */
export type ToolEffect = "read" | "write" | "external";

export interface Tool extends ToolSpec {
  effect: ToolEffect;
  /** Checks the arguments and changes nothing. Rejects with a message that lets the model repair its call. */
  prepare(args: unknown, signal: AbortSignal): Promise<PreparedCall>;
}

export interface PreparedCall {
  /** Shown as a diff before approval. */
  change?: ProposedEdit;
  run(signal: AbortSignal): Promise<ToolResult>;
}

export interface ToolResult {
  /** For the model. */
  text: string;
  images?: Image[];
  /** One line for the user. */
  detail: string;
}

/** A path led outside the workspace and the data folders. The user is offered to add `folder` to them. */
export class OutsideWorkspaceError extends Error {
  readonly folder: string;

  constructor(message: string, folder: string) {
    super(message);
    this.folder = folder;
  }
}
