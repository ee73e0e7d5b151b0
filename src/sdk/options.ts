import { z } from "zod";
import { AssayError } from "../base/errors";
import type { Hook } from "../core/agent/hooks";
import type { ApprovalDecision, ApprovalMode, ApprovalRequest } from "../protocol/approval";
import type { Language } from "../protocol/environment";
import type { ModelSelector } from "../protocol/model";

export const DEFAULT_SESSION_KEY = "sdk:default";

export interface AssayOptions extends ModelSelector {
  /** The folder that cells run in; by default the config's, or else the current one. */
  workspace?: string;
  /** An environment's name, or the path of an interpreter or a prefix. */
  env?: string;
  approval?: ApprovalMode;
  /** Asked for whatever needs approval. Without it, that is denied. */
  approve?: (request: ApprovalRequest) => ApprovalDecision | Promise<ApprovalDecision>;
}

export interface SessionOption {
  /** By default `sdk:default`. */
  sessionKey?: string;
}

export interface KernelOptions extends SessionOption {
  language?: Language;
}

export interface ExecuteOptions extends KernelOptions {
  /** Aborting interrupts the work. */
  signal?: AbortSignal;
}

export interface RestoreOptions extends ExecuteOptions {
  /** Goes back to the variables of the kernel before this one. The present ones are saved, and a second call returns to them. */
  earlier?: boolean;
}

export interface RunOptions extends SessionOption, ModelSelector {
  /** These three and `attributes` are for context providers and listeners. */
  channel?: string;
  chatId?: string;
  senderId?: string;
  attributes?: Record<string, unknown>;
  /** Images, as paths or `data:` URLs. A relative path starts at the workspace. */
  media?: readonly string[];
  /** Starts with no messages, in a kernel of its own, and stores nothing. */
  ephemeral?: boolean;
  hooks?: readonly Hook[];
  /** Text or JSON, for the kernel's variable `context`. The model is told only its type and size. */
  context?: unknown;
  /** Aborting ends the run as `cancelled`. */
  signal?: AbortSignal;
}

/** What a caller in plain JavaScript could get wrong without a clear fault of its own. */
const optionsSchema = z
  .object({
    sessionKey: z.string().min(1),
    language: z.enum(["python", "r"]),
    approval: z.enum(["ask", "sandbox", "auto"]),
    model: z.string().min(1),
    modelPreset: z.string().min(1),
    media: z.array(z.string()),
    hooks: z.array(z.object({})),
    earlier: z.boolean(),
    maxSuffix: z.int().nonnegative(),
  })
  .partial();

/** @internal */
export function checkOptions(options: object): void {
  const parsed = optionsSchema.safeParse(options);
  if (!parsed.success)
    throw new AssayError("usage.options", `These options cannot be used. ${z.prettifyError(parsed.error)}`, {
      remedy: "Correct them, or leave them out.",
    });
  if (parsed.data.model !== undefined && parsed.data.modelPreset !== undefined) {
    throw new AssayError("usage.model", "model and modelPreset are mutually exclusive.", { remedy: "Give only one." });
  }
}

/** @internal */
export function checkText(value: unknown, what: string): void {
  if (typeof value !== "string")
    throw new AssayError("usage.options", `${what} must be a string, not ${typeof value}.`, {
      remedy: "Pass it as text.",
    });
}

/** @internal */
export function sessionKeyOf(options: SessionOption): string {
  checkOptions(options);
  return options.sessionKey ?? DEFAULT_SESSION_KEY;
}
