// The most that a refresh may have to run, worked out before it runs anything.
import { Pace } from "../../../base/pacing";
import { dataOf } from "../../provenance/graph/ancestry";
import type { Graph } from "../../provenance/graph/graph";
import { remembered, type CellNode, type Node } from "../../provenance/graph/nodes";
import type { VersionRow } from "../../store/tables/versions";
import { isAnswer, type Lane, type Step, type Steps } from "./steps";
import type { Supplies } from "./supplies";
import type { Targets } from "./targets";

/** A file or figure, or else a cell whose numbers are wanted, or that removes an intermediate file. */
export interface Goal {
  node: Node;
  step: Step;
  row: VersionRow | undefined;
  /** It is up to date, and runs only to complete an edit in place or a removal that another step has begun. */
  follows: boolean;
}

export class Agenda {
  /** In the order of their steps. */
  readonly goals: Goal[] = [];
  /** Each step that may run, with the `seq` of the last goal that may need it. */
  readonly neededUntil = new Map<Step, number>();
  /** The files that steps edit in place. */
  readonly edited = new Set<string>();
  readonly #goals = new Map<Node, Goal>();
  readonly #pace = new Pace();

  private constructor(
    private readonly graph: Graph,
    private readonly steps: Steps,
    private readonly supplies: Supplies,
  ) {}

  static async of(graph: Graph, steps: Steps, supplies: Supplies, targets: Targets): Promise<Agenda> {
    const agenda = new Agenda(graph, steps, supplies);
    const { stale, named, printers } = targets;
    const rows = [...stale.values()].map(({ row }) => row).filter(({ path }) => named?.has(path) ?? true);
    const wanted = [...rows.map((row) => graph.version(row)), ...printers.map(({ anyStatement }) => anyStatement)];
    for (const node of await agenda.behind(wanted)) {
      if (node.type === "version" && stale.get(node.row.path)?.row.seq === node.row.seq) agenda.#addFile(node.row);
    }
    for (const cell of printers) agenda.#addCell(cell);
    await agenda.#addFollowers();
    agenda.#order();
    return agenda;
  }

  goalOf(node: Node): Goal | undefined {
    return this.#goals.get(node);
  }

  stepOf({ cellId }: VersionRow): Step | undefined {
    const cell = cellId === null ? undefined : this.graph.cells.get(cellId);
    return cell && this.steps.of(cell);
  }

  /** By kernel, the steps that may run in it, in their order. */
  get lanes(): Map<Lane, Step[]> {
    const steps = [...this.neededUntil.keys()].sort((a, b) => a.seq - b.seq);
    return Map.groupBy(steps, ({ lane }) => lane);
  }

  /** These nodes, and all that will give them data. The search ends at a file that is taken as it is. */
  async behind(nodes: Node[]): Promise<Set<Node>> {
    const reached = new Set(nodes);
    // A Set's iterator also visits what is added while it runs.
    for (const node of reached) {
      for (const source of await this.#givers(node)) reached.add(source);
      await this.#pace.rest();
    }
    return reached;
  }

  /** These nodes, and all that they give data to on the way to some `ends`. */
  async ahead(nodes: Node[], ends: Node[]): Promise<Set<Node>> {
    const takers = new Map<Node, Node[]>();
    for (const node of await this.behind(ends)) {
      for (const source of await this.#givers(node)) remembered(takers, source, () => []).push(node);
    }
    const reached = new Set(nodes);
    for (const node of reached) for (const taker of takers.get(node) ?? []) reached.add(taker);
    return reached;
  }

  async #givers(node: Node): Promise<Node[]> {
    if (node.type !== "read" || node.own) return dataOf(this.graph, node);
    const supply = (await this.supplies.of(node.cell)).get(node);
    return supply && "row" in supply && supply.row ? [this.graph.version(supply.row)] : [];
  }

  /** Also notes each step that the goals may need. */
  async #addFollowers(): Promise<void> {
    const known = new Set<Node>();
    const wanted = new Set(this.goals.map(({ step }) => step));
    for (const first of wanted) {
      const { steps, reached } = this.steps.neededBy(first, known);
      for (const node of reached) known.add(node);
      for (const step of steps.filter((one) => !this.neededUntil.has(one))) {
        this.neededUntil.set(step, 0);
        for (const child of this.submissionsTo(step)) wanted.add(child.step);
        for (const supply of (await this.supplies.of(step.records[0])).values()) {
          if (supply.from !== "past") continue;
          const { row, edit, remover } = supply;
          if (edit) this.edited.add(edit.path);
          const goal = edit ? this.#addFile(edit, true) : remover && this.#addCell(remover, true);
          for (const other of [goal?.step, row && this.stepOf(row)]) if (other) wanted.add(other);
        }
      }
    }
  }

  /** The statements with which children submitted the outputs that a step got. */
  submissionsTo({ records: [{ statements }] }: Step): { node: Node; step: Step }[] {
    const answers = statements.flatMap((statement) => this.graph.sources(statement).filter(isAnswer));
    return answers
      .flatMap((answer) => this.graph.sources(answer))
      .flatMap((node) => (node.type === "statement" ? { node, step: this.steps.of(node.cell) } : []));
  }

  #order(): void {
    this.goals.sort((a, b) => a.step.seq - b.step.seq || (a.row?.seq ?? 0) - (b.row?.seq ?? 0));
    const known = new Set<Node>();
    // The last come first, so that each step is reached once.
    for (const last of [...this.neededUntil.keys()].sort((a, b) => b.seq - a.seq)) {
      const { steps, reached } = this.steps.neededBy(last, known);
      for (const node of reached) known.add(node);
      for (const step of steps) this.neededUntil.set(step, Math.max(this.neededUntil.get(step) ?? 0, last.seq));
    }
  }

  #addFile(row: VersionRow, follows = false): Goal | undefined {
    const step = this.stepOf(row);
    return step && this.#add({ node: this.graph.version(row), step, row, follows });
  }

  #addCell(cell: CellNode, follows = false): Goal {
    return this.#add({ node: cell.anyStatement, step: this.steps.of(cell), row: undefined, follows });
  }

  #add(goal: Goal): Goal {
    const known = this.#goals.get(goal.node);
    if (known) return known;
    this.#goals.set(goal.node, goal);
    this.goals.push(goal);
    return goal;
  }
}
