// What the store and the graph know of the cells that a text may quote.
import { z } from "zod";
import { Pace } from "../../base/pacing";
import type { Archive } from "../provenance/archive/archive";
import { Graph } from "../provenance/graph/graph";
import { remembered } from "../provenance/graph/nodes";
import { changesBehind } from "../provenance/graph/state";
import type { Store } from "../store/store";
import { statementAt } from "../store/tables/indexing";
import type { Evidence } from "./check";
import { sourceOf, type Source } from "./source";
import type { Answer } from "./standing";

/** Older cells are left out once the newer ones have shown this many. */
const MAX_NUMBERS = 50_000;

/** An editor checks a document at every pause in typing, and a cell that has ended does not change. */
const lastRead = new WeakMap<Store, Map<string, Source>>();

const childResult = z.object({ child_id: z.string(), output: z.unknown(), completion_bullets: z.array(z.string()) });

/**
 * @param archive Null in an ephemeral run, which records no reads.
 * @param cellIds Newest first.
 * @param submitted By agent, what it has just handed to `host.submit_output`.
 */
export async function gatherEvidence(
  store: Store,
  archive: Archive | null,
  cellIds: string[],
  submitted = new Map<string, unknown[]>(),
): Promise<Evidence> {
  const sources: Source[] = [];
  const submitters = new Set<string>();
  const pace = new Pace();
  const known = lastRead.get(store);
  function read(cellId: string): Source | undefined {
    const cell = store.cells.get(cellId);
    if (!cell?.endedAt || !cell.generationId) return undefined;
    if (!submits(cell) || cell.status !== "ok" || submitters.has(cell.agentId)) return sourceOf(cell);
    submitters.add(cell.agentId);
    return sourceOf(cell, submitted.get(cell.agentId) ?? submissionOf(store, cell.agentId));
  }
  let count = 0;
  for (const cellId of cellIds) {
    const source = known?.get(cellId) ?? read(cellId);
    if (!source) continue;
    sources.unshift(source);
    if ((count += source.numbers.length) > MAX_NUMBERS) break;
    await pace.rest();
  }

  lastRead.set(store, new Map(sources.filter((source) => !submits(source)).map((source) => [source.cellId, source])));

  await archive?.settled();
  const graph = new Graph(store);
  const changes = new Map<string, Promise<(string | undefined)[]>>();
  return {
    sources,
    async changedBehind({ cellId }, lines) {
      const statements = graph.cells.get(cellId)?.statements;
      if (!archive || !statements) return [];
      const changed = await remembered(changes, cellId, () => changesBehind(archive, graph, statements));
      return lines.map((line) => changed[statements.findIndex((one) => one === statementAt(statements, line))]);
    },
    answersTo: (source) => answersTo(store, source),
  };
}

function submits({ code }: { code: string }): boolean {
  return code.includes("submit_output");
}

function submissionOf(store: Store, agentId: string): unknown[] {
  const result = store.children.result(agentId);
  return result?.stop_reason === "submitted" ? [result.output, ...result.completion_bullets] : [];
}

function answersTo(store: Store, { cellId, sessionKey, agentId }: Source): Answer[] {
  const textOf = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value ?? null, null, 1);
  const recorded = store.traces.answers(cellId);
  // An ephemeral run records no answers, so there any child's may be meant.
  const children = store.children.ofParent(sessionKey, agentId).map((child) => store.children.result(child.agentId));
  const results = recorded.length > 0 ? recorded.flatMap(({ result }) => result) : children;
  const subCalls = recorded
    .filter(({ method }) => method === "llm")
    .map(({ result }) => ({ text: textOf(result), agentId: null }));
  return [
    ...results.flatMap((result): Answer | [] => {
      const { data } = childResult.safeParse(result);
      return data
        ? { text: [textOf(data.output), ...data.completion_bullets].join("\n\n"), agentId: data.child_id }
        : [];
    }),
    ...subCalls,
  ];
}
