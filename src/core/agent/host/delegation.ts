import { z } from "zod";
import { AssayError } from "../../../base/errors";
import { listed } from "../../../base/text";
import { abortable, within } from "../../../base/waiting";
import type { ChildResult } from "../../../protocol/agent";
import { distinct } from "../../store/tables/findings";
import { delegate, type ChildTask } from "./delegate";
import { hostMethod, modelNamed, texts, type CallSite, type HostMethod } from "./site";

const CHILD_FINDINGS = 3;

const id = z.string();
const task = z.string().regex(/\S/, "expected the task in words");
const options = {
  output_schema: z
    .union([z.record(z.string(), z.unknown()), z.boolean()], { error: "expected a JSON Schema" })
    .nullish(),
  model: z.string().nullish(),
  max_turns: z.int().positive().nullish(),
};
/** A dict sets one child's options. */
const request = z.union([
  task.transform((text) => ({ request: text })),
  z.strictObject({ request: task, name: id.nullish(), ...options }),
]);

export const delegationMethods: Record<string, HostMethod> = {
  delegate: hostMethod(
    {
      request_or_requests: z.union([request, z.array(request)], {
        error:
          "expected a task in words, a dict with `request` and any of name, output_schema, model, max_turns, or a list of those",
      }),
      name: texts.nullish(),
      share: texts.nullish(),
      wait: z.boolean().nullish(),
      fresh: z.boolean().nullish(),
      ...options,
    },
    async ({ request_or_requests: given, name: names, share, wait, fresh, ...common }, site, call) => {
      const requests = [given].flat();
      if (names && names.length > 1 && names.length !== requests.length) {
        throw new AssayError("usage.host", `host.delegate got ${names.length} names for ${requests.length} requests.`, {
          remedy: "Give one name for each request, or one for all.",
        });
      }
      const nameAt = (index: number): string | undefined =>
        names?.length === 1 && requests.length > 1 ? `${names.join()}-${index + 1}` : names?.[index];
      const tasks = requests.map((own, index): ChildTask => {
        const settings = { ...common, name: nameAt(index), ...own };
        return {
          task: settings.request,
          name: settings.name ?? undefined,
          schema: settings.output_schema ?? undefined,
          model: modelNamed(site, settings.model),
          maxTurns: settings.max_turns ?? site.run.maxTurns,
        };
      });
      const results = await delegate(site, call, tasks, {
        share: share ?? [],
        wait: wait ?? true,
        fresh: fresh ?? false,
      });
      tellOfChildren(
        site,
        results.filter((result) => typeof result !== "string"),
      );
      return Array.isArray(given) ? results : results[0];
    },
  ),

  children: hostMethod({}, (_args, { children }) =>
    children.all().map(({ agentId, name, task, state, stopReason, environmentName, turns, usage }) => ({
      child_id: agentId,
      name,
      task,
      status: state,
      stop_reason: stopReason,
      env_name: environmentName,
      turns,
      total_tokens: usage.totalTokens,
    })),
  ),

  collect: hostMethod(
    { ids: z.union([id, z.array(id)]).nullish(), timeout: z.number().nonnegative().nullish() },
    async ({ ids, timeout }, site, { signal }) => {
      const { children } = site;
      const wanted = [ids ?? children.all().map(({ agentId }) => agentId)].flat();
      const ended = abortable(Promise.all(wanted.map((agentId) => children.ended(agentId))), signal);
      await (typeof timeout === "number" ? within(ended, timeout * 1000) : ended);
      const results = wanted.map((agentId) => children.result(agentId));
      tellOfChildren(site, results);
      return typeof ids === "string" ? results[0] : results;
    },
  ),

  send_message: hostMethod({ id, text: task }, (args, { children }) => children.send(args.id, args.text)),

  stop_child: hostMethod({ id }, async (args, { children }, { signal }) => {
    await abortable(children.stop(args.id), signal);
    return children.result(args.id);
  }),
};

function tellOfChildren(site: CallSite, results: ChildResult[]): void {
  tellOfSharedFiles(site, results);
  tellOfFindings(site, results);
}

/** A child may have passed over what it was told. Children often do the same work, so each finding is said once. */
function tellOfFindings({ cell, findings }: CallSite, results: ChildResult[]): void {
  const { sessionKey } = cell.cell;
  const found = results.flatMap(({ child_id: agentId, name }) =>
    findings.saidTo({ sessionKey, agentId }).flatMap((one) => (one.dismissed ? [] : { ...one, name })),
  );
  for (const { kind, message, name } of distinct(found).slice(0, CHILD_FINDINGS)) {
    const note = `A cell of the child "${name}" had a finding (${kind}), which it may or may not have corrected: ${message}`;
    if (!cell.notes.includes(note)) cell.notes.push(note);
  }
}

/** Each child reports a file as its own, though only the last write is there. */
function tellOfSharedFiles({ cell, children }: CallSite, results: ChildResult[]): void {
  const writers = results.filter(({ artifacts }) => artifacts.length > 0).map((result) => result.child_id);
  const shared = writers.length > 0 ? [...children.sharedFiles(writers)] : [];
  if (shared.length === 0) return;
  const files = listed(shared.map(([path, names]) => `${path} (${listed(names)})`));
  const note =
    `Several children wrote the same file, so one may have overwritten the work of another: ${files}. ` +
    "Give each child a file name of its own.";
  if (!cell.notes.includes(note)) cell.notes.push(note);
}
