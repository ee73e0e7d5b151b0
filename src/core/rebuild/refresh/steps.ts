// Recorded cells as a refresh runs them. A cell that earlier refreshes have repeated has several records, and is one step.
import { AssayError } from "../../../base/errors";
import type { Generation } from "../../../protocol/generation";
import type { Graph } from "../../provenance/graph/graph";
import { junction, remembered, type CellNode, type Node, type StatementNode } from "../../provenance/graph/nodes";
import type { Answer, Trace } from "../../store/schema/trace";
import { SETTINGS } from "../../store/tables/indexing";
import { importsOf } from "./imports";

/** The steps that share one kernel: a generation's, with those of the generations that were restored from it. */
export interface Lane {
  /** The first of those. */
  generation: Generation;
}

export interface Step {
  /** Of the cell's first run, which gives the step its place. */
  cellId: string;
  seq: number;
  generation: Generation;
  lane: Lane;
  /** Newest first. */
  records: [CellNode, ...CellNode[]];
  /** The newest record's. */
  trace: Trace;
  /** Those of the first run, whose `afterSeq` compares with a step's `seq`. */
  answers: Answer[];
  /** The `seq` of the last cell that it may have waited for. */
  waitsUntil: number;
  /** Set on a step that stands for the imports of a cell, without the rest of it. */
  imports?: { of: Step; code: string };
}

export class Steps {
  readonly #steps = new Map<CellNode, Step>();
  readonly #importSteps = new Map<Step, Step>();
  readonly #imports = new Map<CellNode, Map<StatementNode, string>>();
  readonly #lanes = new Map<string, Lane>();

  constructor(private readonly graph: Graph) {}

  of(record: CellNode): Step {
    return remembered(this.#steps, record, () => {
      const { store, cells } = this.graph;
      const whole = cells.get(store.traces.step(record.cellId)?.trace.importsOf ?? "");
      if (whole) return this.#importsOf(this.of(whole));
      const cellId = store.cells.firstRunOf(record.cellId);
      const repeats = store.cells.repeatsOf(cellId).flatMap((id) => cells.get(id) ?? []);
      const [newest = record, ...older] = [...repeats, ...[cells.get(cellId) ?? []].flat()];
      const first = older.at(-1) ?? newest;
      const generation = this.#generation(first.generationId);
      const answers = store.traces.answers(first.cellId);
      const step: Step = {
        cellId,
        seq: first.seq,
        generation,
        lane: this.#laneOf(generation),
        records: [newest, ...older],
        trace: store.traces.step(newest.cellId)?.trace ?? { effects: {} },
        answers,
        waitsUntil: answers.reduce((last, { afterSeq = 0 }) => Math.max(last, afterSeq), first.seq),
      };
      for (const other of step.records) this.#steps.set(other, step);
      return step;
    });
  }

  /**
   * A step, and those whose variables it needs at any distance, in their order. The search leaves out the nodes that
   * are `known`, and returns those that it reached.
   */
  neededBy(step: Step, known: ReadonlySet<Node>): { steps: Step[]; reached: Set<Node> } {
    const steps = new Set([step]);
    const reached = new Set<Node>();
    const reach = (node: Node): void => {
      if (!known.has(node) && node.type !== "read" && !isAnswer(node)) reached.add(node);
    };
    reach(step.records[0].anyStatement);
    // A Set's iterator also visits what is added while it runs.
    for (const node of reached) {
      const other = node.type === "statement" ? this.#thatRuns(node, step) : undefined;
      if (other && !steps.has(other)) {
        steps.add(other);
        reach(other.records[0].anyStatement);
      }
      this.graph.sources(node).forEach(reach);
    }
    const distinct = [...steps].filter(({ imports }) => !imports || !steps.has(imports.of));
    return { steps: distinct.sort((a, b) => a.seq - b.seq), reached };
  }

  /** The least that has to run for a statement. */
  #thatRuns(statement: StatementNode, wanted: Step): Step {
    const step = this.of(statement.cell);
    return step !== wanted && !step.imports && this.#importsIn(statement.cell).has(statement)
      ? this.#importsOf(step)
      : step;
  }

  #importsOf(whole: Step): Step {
    return remembered(this.#importSteps, whole, () => {
      const [record] = whole.records;
      const found = this.#importsIn(record);
      const statements = [...found.keys()];
      const part = { statements, anyStatement: junction(() => statements), looseReads: undefined };
      const names = whole.trace.effects.imports;
      return {
        ...whole,
        records: [{ ...record, ...part, status: "ok", writers: new Map(), appended: new Map() }],
        trace: { effects: { defines: names, imports: names, changes: [SETTINGS] }, sandboxed: whole.trace.sandboxed },
        answers: [],
        waitsUntil: whole.seq,
        imports: { of: whole, code: [...new Set(found.values())].join("\n") },
      };
    });
  }

  #importsIn(record: CellNode): Map<StatementNode, string> {
    return remembered(this.#imports, record, () => {
      const cell = this.graph.store.cells.get(record.cellId);
      return cell ? importsOf(record, cell) : new Map<StatementNode, string>();
    });
  }

  #laneOf(generation: Generation): Lane {
    const { origin, generationId } = generation;
    const earlier = origin?.kind === "checkpoint" ? this.graph.cells.generation(origin.generationId) : undefined;
    return earlier ? this.#laneOf(earlier) : remembered(this.#lanes, generationId, () => ({ generation }));
  }

  #generation(generationId: string): Generation {
    const generation = this.graph.cells.generation(generationId);
    if (generation) return generation;
    throw new AssayError("provenance.no-generation", `The record lacks the generation ${generationId}.`, {
      remedy: "Run the cells again in a session.",
    });
  }
}

/** What a child handed to its parent. It comes from the record, unless the child runs again. */
export function isAnswer(node: Node): boolean {
  return node.type === "junction" && node.fromChild === true;
}

/** Whether the earlier of two steps in one kernel must run first. `isUsed` says if any step takes a name from another. */
export function conflict(earlier: Step, later: Step, isUsed: (name: string) => boolean): boolean {
  const [first, second] = [earlier.trace.effects, later.trace.effects];
  if (first.opaque ?? second.opaque) return true;
  const used = new Set([...(first.uses ?? []), SETTINGS]);
  const bound = new Set([...(first.defines ?? []), ...(first.changes ?? [])]);
  const imported = new Set(first.imports?.filter((name) => second.imports?.includes(name)));
  return [...(second.defines ?? []), ...(second.changes ?? [])].some(
    (name) =>
      !imported.has(name) &&
      !(name === SETTINGS && onlyImports(later)) &&
      (used.has(name) || (bound.has(name) && isUsed(name))),
  );
}

/** Whether all that it changes of the settings is which packages are loaded. */
function onlyImports({ trace: { statements, effects } }: Step): boolean {
  const setters = (statements ?? [{ effects }]).filter((one) => one.effects.changes?.includes(SETTINGS));
  return setters.every((one) => (one.effects.imports ?? []).length > 0);
}
