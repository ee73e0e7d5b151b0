import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { CellRun } from "../../cells/cell-run";
import type { HostCall, Kernel } from "../../kernels/kernel";
import type { Model } from "../../models/model";
import { selectorFor } from "../../models/selector";
import type { Agent } from "../agent";
import type { Run } from "../run";

/** The cell that calls the `host` API. */
export interface CallSite {
  agent: Agent;
  run: Run;
  cell: CellRun;
  kernel: Kernel;
}

export type HostMethod = (site: CallSite, call: HostCall) => unknown;

/** A method whose arguments are checked first. Python's `None` arrives as null. */
export function hostMethod<Shape extends z.ZodRawShape>(
  shape: Shape,
  answer: (args: z.output<z.ZodObject<Shape>>, site: CallSite, call: HostCall) => unknown,
): HostMethod {
  const schema = z.object(shape);
  return (site, call) => {
    const parsed = schema.safeParse(call.params ?? {});
    if (parsed.success) return answer(parsed.data, site, call);
    const problems = parsed.error.issues.slice(0, 5).map(({ path, message }) => `${path.join(".")}: ${message}`);
    throw new AssayError("usage.host", `host.${call.method} cannot use these arguments. ${problems.join("; ")}.`);
  };
}

/** One text or a list of them, as a list. */
export const texts = z.union([z.string().transform((text) => [text]), z.array(z.string())], {
  error: "expected a str or a list of str",
});

/** The model or preset that a cell names, or else the run's own. */
export function modelNamed({ agent: { services }, run }: CallSite, name: string | null | undefined): Model {
  return name ? services.models.resolve(selectorFor(name, services.settings.config)) : run.model();
}

/** Asks for something that reaches beyond the cell's own approval, and throws if that is refused. */
export async function requireApproval(
  { agent, cell }: CallSite,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<void> {
  const request = { name, arguments: args, entryId: cell.cell.cellId };
  const verdict = await agent.tree.approvals.ask(agent, request, "external", signal);
  if (!verdict.granted) throw new AssayError("approval.denied", `${name} was denied. ${verdict.reason}`);
}
