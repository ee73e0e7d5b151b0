// Turns a cell's trace into the rows of the graph.
import { isInside } from "../../../base/paths";
import type { Answer, Effects, Statement, Trace } from "../schema/trace";

/** Used or bound by a statement that reached variables by a route that cannot be followed, such as `globals()`. */
export const ANY_NAME = "*";
/** Options, the working folder, search paths: any statement may depend on them. */
export const SETTINGS = "@settings";
/** What a child handed to its parent. */
export const OUTPUT = "@output";

/**
 * What a statement did to a name. After `defines` and `imports`, the earlier value no longer counts. `prepares` is a
 * change of the settings that a replay needs, and that carries no data: an import, or a seed or a process variable,
 * whose data is followed under a name of its own.
 */
export type Role = "defines" | "imports" | "changes" | "prepares";

export interface ChildAnswer {
  agentId: string;
  /** The `seq` of the last cell that had begun when the answer came. */
  afterSeq: number;
}

export interface IndexedStatement {
  /** Null for a cell that counts as one statement. */
  line: number | null;
  horizon: number | null;
  doubt: string | null;
  uses: string[];
  writes: string[];
  rereads: string[];
  children: ChildAnswer[];
  bindings: Map<string, Role>;
  unversioned: string[];
  skipped: string[];
}

export function indexTrace(trace: Trace, answers: Answer[]): IndexedStatement[] {
  const statements: (Omit<Statement, "line"> & { line: number | null })[] = trace.statements?.length
    ? trace.statements
    : [{ line: null, effects: trace.effects, unseen: doubtOfWholeCell(trace) }];
  const indexed = statements.map(
    ({ line, effects, writes = [], rereads = [], skipped = [], unseen }): IndexedStatement => ({
      line,
      horizon: trace.horizon ?? null,
      doubt: unseen ?? null,
      uses: effects.opaque ? [ANY_NAME] : (effects.uses ?? []),
      writes,
      rereads,
      skipped,
      children: [],
      bindings: bindingsOf(effects),
      unversioned: writes.filter((path) => !isInside(path)),
    }),
  );
  const placed = new Set(indexed.flatMap(({ unversioned }) => unversioned));
  const unplaced = (trace.outside ?? []).filter((path) => !placed.has(path));
  const last = indexed.at(-1);
  if (last) last.unversioned = [...last.unversioned, ...unplaced, ...(trace.deleted ?? [])];

  for (const answer of answers) {
    const caller = statementAt(indexed, answer.line);
    if (answer.method === "submit_output" && answer.error === undefined) caller?.bindings.set(OUTPUT, "defines");
    caller?.children.push(...childrenIn(answer));
  }
  return indexed;
}

/** The last statement that begins by that line. Without a line, the last of all. */
export function statementAt<Item extends { line: number | null }>(statements: Item[], at = Infinity): Item | undefined {
  return statements.findLast(({ line }) => (line ?? 0) <= at) ?? statements[0];
}

function doubtOfWholeCell({ unseen, folders }: Trace): string | undefined {
  if (unseen) return "Compiled code, R or a subprocess ran, and not all that they read can be seen.";
  return folders && "The code looked into a folder whose names were not recorded.";
}

function bindingsOf({ changes = [], defines = [], imports = [], opaque }: Effects): Map<string, Role> {
  const bindings = new Map<string, Role>(changes.map((name) => [name, "changes"]));
  for (const name of defines) bindings.set(name, imports.includes(name) ? "imports" : "defines");
  const isNamed = [...bindings.keys()].some((name) => /^@(.*random$|environ:)/.test(name));
  if (bindings.has(SETTINGS)) bindings.set(SETTINGS, imports.length > 0 || isNamed ? "prepares" : "changes");
  if (opaque) bindings.set(ANY_NAME, "changes");
  return bindings;
}

/** The children that had ended, among those of which a call told. */
function childrenIn({ result, afterSeq }: Answer): ChildAnswer[] {
  if (afterSeq === undefined) return [];
  return [result].flat().flatMap((item) => {
    const { child_id: agentId, stop_reason: stopReason } = (item ?? {}) as Record<string, unknown>;
    return typeof agentId === "string" && stopReason ? [{ agentId, afterSeq }] : [];
  });
}
