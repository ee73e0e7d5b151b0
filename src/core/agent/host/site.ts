import type { LimitFunction } from "p-limit";
import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { Verdict } from "../../../protocol/approval";
import type { Refresh, RefreshOptions } from "../../../protocol/refresh";
import type { Config } from "../../config/config";
import { EnvironmentCatalog } from "../../environments/catalog";
import type { CellRun } from "../../execution/cell-run";
import { CellRunner } from "../../execution/runner";
import type { HostCall, Kernel } from "../../kernels/kernel";
import type { Model } from "../../models/model";
import { ModelCatalog } from "../../models/providers/catalog";
import { selectorFor } from "../../models/selector";
import { Provenance } from "../../provenance/provenance";
import type { FindingTable } from "../../store/tables/findings";
import type { Question } from "../approvals";
import { Assignment } from "../assignment";
import { BackgroundCells } from "../background";
import type { Children } from "../children";
import type { Run, Submission } from "../run";
import { Toolbox } from "../toolbox";
import type { WorkspaceFacts } from "../workspace-facts";

/** The cell that calls the `host` object, and all that such a call can reach. */
export interface CallSite {
  cell: CellRun;
  kernel: Kernel;
  run: Run;
  runner: CellRunner;
  children: Children;
  background: BackgroundCells;
  /** Null, and 0, for a session's root. */
  assignment: Assignment | null;
  depth: number;
  config: Config;
  environments: EnvironmentCatalog;
  models: ModelCatalog;
  toolbox: Toolbox;
  findings: FindingTable;
  provenance: Provenance | null;
  refresh: (provenance: Provenance, options: RefreshOptions) => Promise<Refresh>;
  subCalls: LimitFunction;
  workspaceFacts: WorkspaceFacts;
  /** Ends the run when the cell ends. Absent in a background cell. */
  submit: ((submission: Submission) => void) | undefined;
  setActivity: (text: string | null) => void;
  askApproval: (question: Question, signal: AbortSignal) => Promise<Verdict>;
  /** Returns the new cell's id. */
  startInBackground: (code: string) => string;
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
    throw new AssayError("usage.host", `host.${call.method} cannot use these arguments. ${problems.join("; ")}.`, {
      remedy: `help(host.${call.method}) shows what it takes.`,
    });
  };
}

/** One text or a list of them, as a list. */
export const texts = z.union([z.string().transform((text) => [text]), z.array(z.string())], {
  error: "expected a str or a list of str",
});

/** The model or preset that a cell names, or else the run's own. */
export function modelNamed({ models, config, run }: CallSite, name: string | null | undefined): Model {
  return name ? models.resolve(selectorFor(name, config)) : run.model();
}

/** Asks for something that reaches beyond the cell's own approval, and throws if that is refused. */
export async function requireApproval(
  { askApproval, cell }: CallSite,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<void> {
  const verdict = await askApproval({ name, arguments: args, entryId: cell.cell.cellId }, signal);
  if (!verdict.granted) throw new AssayError("approval.denied", `${name} was denied.`, { remedy: verdict.reason });
}
