import { AssayError } from "../../../base/errors";
import type { ChildResult } from "../../../protocol/agent";
import type { Selection } from "../../../protocol/environment";
import type { Config } from "../../config/config";
import { identityOf } from "../../environments/identity";
import type { Claim } from "../../execution/journal";
import type { HostCall } from "../../kernels/kernel";
import type { Model } from "../../models/model";
import { modelIdentity } from "../../models/selector";
import { SharedVariables } from "../../variables/sharing";
import type { JsonSchema, OutputCheck, AssignmentOptions } from "../assignment";
import type { ChildHandle } from "../children";
import { compileSchema } from "./output-schema";
import type { CallSite } from "./site";

/** What a cell wants of one child. */
export interface ChildTask {
  task: string;
  name: string | undefined;
  schema: JsonSchema | undefined;
  model: Model;
  maxTurns: number;
}

type ClaimedTask = ChildTask & { claim: Claim };

/** `host.delegate`: the children's results in order, or without `wait` their ids. A refusal starts none of them. */
export async function delegate(
  site: CallSite,
  call: HostCall,
  tasks: ChildTask[],
  options: { share: string[]; wait: boolean; fresh: boolean },
): Promise<(ChildResult | string)[]> {
  const { runner, run, cell } = site;
  const { signal } = call;
  checkCall(site, tasks.length);
  const selection = await runner.selection(signal);
  const checks = new Map<JsonSchema, OutputCheck>();
  for (const { schema } of tasks) {
    if (schema !== undefined && !checks.has(schema)) checks.set(schema, await compileSchema(schema));
  }
  const over = Promise.withResolvers<unknown>();
  const share =
    options.share.length > 0 ? await prepareShare(site, call, selection, options.share, over.promise) : null;
  const inherited = [selection.python, selection.r].map((environment) => environment && identityOf(environment));

  const claimed = tasks.map((wanted): ClaimedTask => {
    const { model, task, maxTurns, schema } = wanted;
    const identity = [
      "delegate",
      modelIdentity(model.info),
      task,
      maxTurns,
      schema,
      inherited,
      share?.variables.digest,
    ];
    return { ...wanted, claim: cell.journal.claim(identity, options.fresh) };
  });

  const started: ChildHandle[] = [];
  const startOrReuse = (wanted: ClaimedTask): { id: string; result: Promise<ChildResult> } => {
    const { task, name, schema, model, maxTurns, claim } = wanted;
    if (claim.kind === "stored") {
      const stored = claim.answer as ChildResult;
      cell.countSubCalls({ total: 1, finished: 1, reused: 1, tokensSaved: claim.tokens });
      return { id: stored.child_id, result: Promise.resolve({ ...stored, name: name ?? stored.name }) };
    }
    const output = schema === undefined ? null : { schema, check: checks.get(schema) as OutputCheck };
    const child = site.children.start({
      task,
      name,
      assignment: { selection, output, share },
      cellId: cell.cell.cellId,
      model,
      maxTurns,
      run,
      onSuccess(result) {
        claim.record(result, result.usage.total_tokens);
        if (options.wait) cell.countSubCalls({ finished: 1 });
      },
    });
    if (options.wait) {
      cell.countSubCalls({ total: 1 });
      cell.awaited.push(child.done);
    }
    started.push(child);
    return { id: child.status.agentId, result: child.done };
  };

  const stopAll = (): void => started.forEach((child) => child.stop());
  try {
    signal.throwIfAborted();
    checkRoom(site, claimed.filter(({ claim }) => claim.kind === "new").length);
    const children = claimed.map(startOrReuse);
    if (!options.wait) return children.map(({ id }) => id);
    signal.addEventListener("abort", stopAll);
    return await Promise.all(children.map(({ result }) => result));
  } catch (error) {
    stopAll();
    for (const { claim } of claimed) claim.giveBack();
    throw error;
  } finally {
    signal.removeEventListener("abort", stopAll);
    over.resolve(Promise.all(started.map((child) => child.done)));
  }
}

/** Writes the variables while their libraries are imported for the children. Both are kept until `over` resolves. */
async function prepareShare(
  { runner, cell, kernel }: CallSite,
  { signal, request, line }: HostCall,
  selection: Selection,
  names: string[],
  over: Promise<unknown>,
): Promise<AssignmentOptions["share"]> {
  const exporting = SharedVariables.export(kernel, request, names, signal, (modules) => {
    runner.expectKernels(selection, modules, disposed);
  });
  const disposed: Promise<void> = exporting.then(
    (variables) => over.then(() => variables.dispose()),
    () => undefined,
  );
  const { generationId } = kernel.generation;
  return {
    variables: await exporting,
    origin: { kind: "share", generationId, asOfCellId: cell.cell.cellId, line, names },
  };
}

function checkCall(site: CallSite, tasks: number): void {
  const { limits } = site.config;
  if (site.depth >= limits.depth) refuse(site, "depth", "This agent is at the greatest depth", "Do the work here.");
  if (tasks > limits.childrenPerCall) {
    refuse(site, "childrenPerCall", `${tasks} children are too many for one call`, "Split the list.");
  }
}

/** Results from the journal cost nothing, and need no room. No wait may come between this and the children's start. */
function checkRoom(site: CallSite, newChildren: number): void {
  if (newChildren === 0) return;
  if (site.children.countInSession + newChildren > site.config.limits.childrenPerSession) {
    const remedy = "Do the work here, or in a new session.";
    refuse(site, "childrenPerSession", "This session would have too many children", remedy);
  }
  site.run.meter.budget.check();
}

function refuse({ config }: CallSite, limit: keyof Config["limits"], problem: string, remedy: string): never {
  const value = config.limits[limit];
  throw new AssayError("limit.children", `${problem} (limits.${limit} is ${value}).`, { remedy });
}
