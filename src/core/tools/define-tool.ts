import { z } from "zod";
import { AssayError } from "../../base/errors";
import type { PreparedCall, Tool, ToolEffect } from "./tool";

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
