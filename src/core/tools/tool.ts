import { z } from "zod";
import { AssayError } from "../../base/errors";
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

/** A tool whose one schema both describes and checks its arguments. */
export function defineTool<Shape extends z.ZodRawShape>(definition: {
  name: string;
  description: string;
  effect: ToolEffect;
  arguments: Shape;
  prepare(args: z.output<z.ZodObject<Shape>>, signal: AbortSignal): PreparedCall | Promise<PreparedCall>;
}): Tool {
  const { name, description, effect } = definition;
  const schema = z.strictObject(definition.arguments);
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    effect,
    parameters,
    async prepare(args, signal) {
      signal.throwIfAborted();
      const parsed = schema.safeParse(withoutNulls(args ?? {}));
      if (parsed.success) return definition.prepare(parsed.data, signal);
      const problems = parsed.error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
      throw new AssayError("tool.arguments", `${name} cannot use these arguments. ${problems.join("; ")}.`, {
        remedy: `It takes: ${Object.keys(definition.arguments).join(", ")}.`,
      });
    },
  };
}

/** Models often write null for an optional argument. */
function withoutNulls(args: unknown): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args;
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}
