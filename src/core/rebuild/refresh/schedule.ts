// Decides, as results come in, which steps have to run. A file that comes out the same asks nothing more of its readers.
import { posix } from "node:path";
import { Pace } from "../../../base/pacing";
import type { Difference } from "../../../protocol/reproduction";
import type { Content } from "../../provenance/differences/contents";
import { wholeOf } from "../../provenance/differences/databases";
import { dataOf } from "../../provenance/graph/ancestry";
import type { Graph } from "../../provenance/graph/graph";
import type { Node, ReadNode } from "../../provenance/graph/nodes";
import type { Contents } from "../../provenance/recipe/recipe";
import type { VersionRow } from "../../store/tables/versions";
import type { Agenda, Goal } from "./agenda";
import type { Lanes } from "./lanes";
import { Obstacle, obstacleTo } from "./obstacle";
import type { Lane, Step } from "./steps";
import type { Supplies, Supply } from "./supplies";
import type { Targets } from "./targets";

/** A file or figure that a step made this time. */
export type Product = VersionRow & { file: string };

/** What must be at each path. `today` is what the workspace has there, which may be nothing. */
export type Files = Map<string, Content | "today" | "none">;

/** One run of a step. */
export interface Run {
  /** Of the new record. */
  cellId: string;
  products: Map<string, Product>;
}

export interface Runner {
  /** Throws an `Obstacle` unless the step may run. */
  check(step: Step): Promise<void>;
  /** `wait` runs the steps that ran while this one waited, and gives the files that they left. */
  run(step: Step, files: Files, wait: (untilSeq: number) => Promise<Files>): Promise<Run>;
  /** Null for the same bytes. */
  compare(old: VersionRow, product: Product): Promise<Difference | null>;
  isAlive(lane: Lane): boolean;
  stop(lane: Lane): Promise<void>;
}

export interface Rebuilt {
  run: Run;
  /** Undefined for a goal that is no file, and for a file that its step no longer writes. */
  product: Product | undefined;
  difference: Difference | null;
}

/** `needless`: all that it rests on is as it was. */
export type Outcome = Rebuilt | Obstacle | "needless";

export interface Plan {
  graph: Graph;
  targets: Targets;
  supplies: Supplies;
  agenda: Agenda;
  lanes: Lanes;
  contents: Contents;
}

/** A step was asked for on the way to itself, or while its kernel waits. */
class Circle extends Error {}

export class Schedule {
  readonly outcomes = new Map<Goal, Outcome>();
  /** Contents that later steps replaced or removed. */
  readonly intermediates = new Set<Product>();
  /** By path, what a goal's step wrote for the first time. */
  readonly newFiles = new Map<string, { product: Product; goal: Goal }>();
  readonly #runs = new Map<Step, Run | Obstacle>();
  readonly #running = new Set<Step>();
  readonly #changed = new Map<Node, boolean>();
  /** The goals that have to run, whatever they rest on. */
  readonly #owed = new Set<Goal>();
  /** What steps wrote beside the goals, and what was hidden from one. The next step finds each as it was. */
  readonly #strays = new Set<string>();
  /** By path, the rebuilt files so far. */
  readonly #standing = new Map<string, Product>();
  readonly #pace = new Pace();
  /** The nodes and steps that are being worked out. A step that waits starts with none. */
  #underWay = new Set<Node | Step>();

  constructor(
    private readonly plan: Plan,
    private readonly runner: Runner,
  ) {}

  async run(): Promise<void> {
    const { goals } = this.plan.agenda;
    for (const [index, goal] of goals.entries()) {
      await this.#pursue(goal);
      if (goals[index + 1]?.step !== goal.step) await this.#stopFinished(goal.step.seq);
    }
    // A Set's iterator also visits what is added while it runs.
    for (const goal of this.#owed) await this.#pursue(goal);
  }

  async #pursue(goal: Goal): Promise<void> {
    if (!goal.follows || this.#owed.has(goal)) await obstacleTo(this.#settle(goal)).catch(passOverCircle);
  }

  /** Undefined while its step is running. */
  async #settle(goal: Goal): Promise<Rebuilt | "needless" | undefined> {
    const known = this.outcomes.get(goal);
    if (known instanceof Obstacle) throw known;
    const isMissing = goal.row && this.plan.targets.stale.get(goal.row.path)?.file === "missing";
    const isOwed = this.#owed.has(goal) || isMissing;
    if (known && !(known === "needless" && isOwed)) return known;
    try {
      const outcome = (await this.#hasChanged(goal.node)) || isOwed ? await this.#rebuild(goal) : "needless";
      if (outcome) this.outcomes.set(goal, outcome);
      return outcome;
    } catch (error) {
      if (error instanceof Obstacle) this.outcomes.set(goal, error);
      throw error;
    }
  }

  async #rebuild(goal: Goal): Promise<Rebuilt | undefined> {
    const { step, row } = goal;
    const run = await this.#run(step);
    if (!run) return undefined;
    const isNew = (path: string): boolean => wholeOf(path) === path && !step.records[0].writers.has(path);
    for (const [path, product] of row && !goal.follows ? run.products : []) {
      if (isNew(path) && this.plan.graph.store.versions.madeBy(step.records[0].cellId, path) === undefined) {
        this.newFiles.set(path, { product, goal });
        this.#standing.set(path, product);
      }
    }
    const product = row && run.products.get(row.path);
    const rebuilt = { run, product, difference: product ? await this.runner.compare(row, product) : null };
    if (product?.kind === "file" && !isOnlyTime(rebuilt)) this.#standing.set(product.path, product);
    return rebuilt;
  }

  /** Whether a node would now get other data than it did. It settles the files on the way. */
  async #hasChanged(node: Node): Promise<boolean> {
    const known = this.#changed.get(node);
    const underWay = this.#underWay;
    if (known !== undefined || underWay.has(node)) return known ?? false;
    underWay.add(node);
    try {
      await this.#pace.rest();
      let changed = node.type === "statement" && node.doubt !== null;
      if (node.type === "read" && !node.own) changed = await this.#readHasChanged(node);
      else for (const source of dataOf(this.plan.graph, node)) changed = (await this.#hasChanged(source)) || changed;
      this.#changed.set(node, changed);
      return changed;
    } finally {
      underWay.delete(node);
    }
  }

  async #readHasChanged(read: ReadNode): Promise<boolean> {
    const { graph, supplies } = this.plan;
    const supply = (await supplies.of(read.cell)).get(read);
    if (supply?.from === "today") return supply.differs || this.#seesNewFile(read);
    if (supply?.from === "past") return supply.row !== undefined && this.#hasChanged(graph.version(supply.row));
    if (supply?.from !== "target") return true;
    const content = await this.#contentOfTarget(supply.row);
    return (content === "today" ? supply.row : content)?.sha256 !== read.input.sha256;
  }

  #seesNewFile({ input: { kind, path } }: ReadNode): boolean {
    const isThere = (file: string): boolean => file === path || !posix.relative(path, file).startsWith("..");
    return (kind === "listing" || kind === "absent") && [...this.newFiles.keys()].some(isThere);
  }

  /** Runs a step once, after all that it needs. Undefined while it is running. */
  async #run(step: Step): Promise<Run | undefined> {
    const { lanes } = this.plan;
    if (!this.#runs.has(step) && !this.#running.has(step)) {
      // A child needs its parent, which may then run it.
      for (const other of lanes.lacking(step).steps)
        if (other.lane !== step.lane && !other.imports) await this.#run(other);
    }
    if (!this.#runs.has(step) && !this.#running.has(step)) await this.#runInLane(step);
    const run = this.#runs.get(step);
    if (run instanceof Obstacle) throw run;
    return run;
  }

  async #runInLane(step: Step): Promise<void> {
    const { lanes } = this.plan;
    const lacking = (): Step[] => lanes.lacking(step).steps.filter(({ lane }) => lane === step.lane);
    if ([...this.#running].some(({ lane }) => lane === step.lane)) throw new Circle();
    for (const one of lacking()) {
      await this.#prepare(one);
      // Its kernel cannot make a file for a child while it waits for that child.
      for (const child of lanes.runDuring(one)) {
        await obstacleTo(this.#prepare(child, one.seq - 1, one.waitsUntil)).catch(passOverCircle);
      }
    }
    for (const earlier of new Set(lacking().flatMap((one) => lanes.mustPrecede(one)))) {
      await obstacleTo(this.#run(earlier)).catch(passOverCircle);
    }
    if (this.#runs.has(step)) return;
    if (!this.runner.isAlive(step.lane) || lacking().some((one) => lanes.isTooLateFor(one))) {
      await this.#stop(step.lane);
    }
    const { done } = lanes.lacking(step);
    for (const one of lacking()) await this.#execute(one);
    done();
  }

  /**
   * Settles the files that a step reads, and then gives the contents that it needs. It leaves out those whose steps come
   * `after` one `seq` and `until` another: by default, the steps that it has yet to wait for.
   */
  async #prepare(step: Step, after = step.seq, until = step.waitsUntil): Promise<Files> {
    const [run, underWay] = [this.#runs.get(step), this.#underWay];
    if (run instanceof Obstacle) throw run;
    if (underWay.has(step)) throw new Circle();
    await this.runner.check(step);
    const files: Files = new Map();
    underWay.add(step);
    try {
      for (const [read, supply] of await this.plan.supplies.of(step.records[0])) {
        const { seq = 0 } = ("row" in supply && supply.row && this.plan.agenda.stepOf(supply.row)) || {};
        for (const path of (supply.from === "today" && supply.hides) || [])
          if (!files.has(path)) files.set(path, "none");
        if (read.input.kind !== undefined || (seq > after && seq <= until)) continue;
        const content = await this.#contentFor(read, supply, step);
        if (content) files.set(read.input.path, content);
      }
      return files;
    } finally {
      underWay.delete(step);
    }
  }

  async #contentFor({ input }: ReadNode, supply: Supply, reader: Step): Promise<Content | "today" | undefined> {
    const { path, sha256 } = input;
    const { agenda, graph, contents } = this.plan;
    if (supply.from === "today") return this.newFiles.get(path)?.product ?? "today";
    if (supply.from === "target") return this.#contentOfTarget(supply.row);
    if (supply.from === "nowhere") {
      const risk = `${path} was changed after a cell edited it in place, so running that cell could apply its edit twice.`;
      throw new Obstacle("unsafe", risk, reader.cellId);
    }
    const maker = supply.row && agenda.stepOf(supply.row);
    const file = sha256 === null ? null : await contents(sha256);
    if (
      supply.row &&
      maker &&
      (!file || this.#runs.has(maker) || (await this.#hasChanged(graph.version(supply.row))))
    ) {
      const product = (await this.#run(maker).catch(passOverCircle))?.products.get(path);
      if (product) this.intermediates.add(product);
      return product;
    }
    if (file && sha256) return { sha256, file };
    throw new Obstacle("unsafe", `Assay has no copy of ${path} as it was before a cell replaced it.`, reader.cellId);
  }

  /** Undefined for a file that its step is writing, or that rests on the step which asks. It is taken as it is. */
  async #contentOfTarget(row: VersionRow): Promise<Content | "today" | undefined> {
    const goal = this.plan.agenda.goalOf(this.plan.graph.version(row));
    const outcome = goal ? await this.#settle(goal).catch(passOverCircle) : "needless";
    if (outcome === undefined) return undefined;
    return outcome === "needless" || !outcome.product || isOnlyTime(outcome) ? "today" : outcome.product;
  }

  async #execute(step: Step): Promise<void> {
    const { agenda, graph, lanes, supplies } = this.plan;
    const wanted = await this.#prepare(step);
    if (lanes.hasRun(step)) return;
    const files: Files = new Map([
      ...[...this.#strays].map((path) => [path, this.#standing.get(path) ?? "today"] as const),
      ...wanted,
    ]);
    this.#strays.clear();
    for (const [path, content] of wanted) if (content === "none") this.#strays.add(path);
    this.#running.add(step);
    try {
      const run = await this.runner.run(step, files, (untilSeq) => this.#wait(step, untilSeq));
      this.#runs.set(step, run);
      lanes.note(step);
      for (const { path, kind } of run.products.values()) {
        const isWanted = this.plan.targets.stale.has(path) || agenda.edited.has(path);
        if (isWanted) this.#strays.delete(path);
        else if (kind === "file" && wholeOf(path) === path) this.#strays.add(path);
      }
    } catch (error) {
      if (error instanceof Obstacle) this.#runs.set(step, error);
      throw error;
    } finally {
      this.#running.delete(step);
    }
    for (const supply of (await supplies.of(step.records[0])).values()) {
      const node = supply.from === "past" && (supply.edit ? graph.version(supply.edit) : supply.remover?.anyStatement);
      const goal = node ? agenda.goalOf(node) : undefined;
      if (goal) this.#owed.add(goal);
    }
  }

  /** A child's steps run inside the call that waited for them, as they did the first time. */
  async #wait(parent: Step, untilSeq: number): Promise<Files> {
    const { agenda } = this.plan;
    const outer = this.#underWay;
    const isDue = ({ seq, lane }: Step): boolean => seq <= untilSeq && lane !== parent.lane;
    this.#underWay = new Set();
    try {
      for (const goal of agenda.goals) if (goal.step.seq > parent.seq && isDue(goal.step)) await this.#pursue(goal);
      for (const { node, step } of agenda.submissionsTo(parent)) {
        if (isDue(step) && (await this.#hasChanged(node))) await this.#run(step);
      }
      const before = await this.#prepare(parent);
      return new Map([...(await this.#prepare(parent, untilSeq))].filter(([path]) => !before.has(path)));
    } finally {
      this.#underWay = outer;
    }
  }

  async #stopFinished(seq: number): Promise<void> {
    for (const lane of this.plan.lanes.finishedBy(seq)) await this.#stop(lane);
  }

  async #stop(lane: Lane): Promise<void> {
    this.plan.lanes.forget(lane);
    await this.runner.stop(lane);
  }
}

/** The old file then stays, so that nothing which was made from it has to be made again. */
export function isOnlyTime({ difference }: Rebuilt): boolean {
  return difference?.kind === "timestamp";
}

function passOverCircle(error: unknown): undefined {
  if (error instanceof Circle) return undefined;
  throw error;
}
