import { isInside } from "../../base/paths";
import type { Input } from "../store/schema/trace";
import type { Step } from "../store/tables/traces";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";

const STEPS_PER_READ = 200;
/** Options, the working folder, search paths: any cell may depend on them. */
const SETTINGS = "@settings";

/**
 * How far to follow a cell back.
 * `data`: the cells whose results its variables hold. `slice`: all that a replay needs, through files too.
 * `history`: every earlier cell of each generation on the way.
 */
export type Reach = "data" | "slice" | "history";

export interface Slice {
  /** In the order in which they began. */
  steps: Step[];
  /** For the `data` reach: the cells that only lent an import. */
  importers: Step[];
  /** For each cell, the cells whose variables it used. */
  sources: Map<string, Set<string>>;
}

export function sliceOf(archive: Archive, cellIds: string[], reach: Reach): Slice {
  const slicer = new Slicer(archive, reach);
  for (const cellId of cellIds) slicer.want(cellId);
  return slicer.finish();
}

/** The cells that would rebuild a variable as it was after a cell. */
export function sliceOfVariable(archive: Archive, asOfCellId: string, name: string): Step[] {
  const slicer = new Slicer(archive, "slice");
  slicer.wantAfter(asOfCellId, new Set([name]));
  return slicer.finish().steps;
}

/** The version that a cell read, if a cell wrote it. */
export function producerOf(archive: Archive, step: Step, { path, sha256 }: Input): VersionRow | undefined {
  const version = sha256 === null ? undefined : archive.versions.matching(path, sha256, step.trace.horizon ?? 0);
  return version?.cellId ? version : undefined;
}

/** A point from which to look back: the cell itself is wanted, or the state of some names after it. */
interface Start {
  step: Step;
  names: Set<string> | "cell" | "everything";
  /** The cell on whose behalf. */
  user: string | null;
}

class Slicer {
  readonly #chosen = new Map<string, Step>();
  readonly #importers = new Map<string, Step>();
  readonly #sources = new Map<string, Set<string>>();
  /** By generation. */
  readonly #starts = new Map<string, Start[]>();

  constructor(
    private readonly archive: Archive,
    private readonly reach: Reach,
  ) {}

  want(cellId: string): void {
    if (!this.#chosen.has(cellId)) this.#start(cellId, "cell", null);
  }

  wantAfter(cellId: string, names: Set<string>): void {
    this.#start(cellId, names, null);
  }

  finish(): Slice {
    // A Map's iterator also visits what is added while it runs.
    for (const [generationId, starts] of this.#starts) {
      this.#starts.delete(generationId);
      this.#walk(generationId, starts);
    }
    const inOrder = (steps: Iterable<Step>): Step[] => [...steps].sort((a, b) => a.seq - b.seq);
    const importers = inOrder(this.#importers.values()).filter(({ cellId }) => !this.#chosen.has(cellId));
    return { steps: inOrder(this.#chosen.values()), importers, sources: this.#sources };
  }

  #start(cellId: string, names: Start["names"], user: string | null): void {
    const step = this.archive.traces.step(cellId);
    if (!step) return;
    const starts = this.#starts.get(step.generationId) ?? [];
    this.#starts.set(step.generationId, starts);
    starts.push({ step, names, user });
  }

  /** One pass over a generation's cells, newest first. */
  #walk(generationId: string, starts: Start[]): void {
    const waiting = Map.groupBy(starts, ({ step }) => step.seq);
    const demand = new Demands();
    const last = starts.reduce((seq, { step }) => Math.max(seq, step.seq), 0);
    for (const step of this.#backwards(generationId, last + 1)) {
      let wanted = false;
      for (const { names, user } of waiting.get(step.seq) ?? []) {
        if (names === "cell") wanted = true;
        else demand.add(names, user);
      }
      waiting.delete(step.seq);
      if (this.#supplies(step, demand) || wanted) this.#choose(step, demand);
      if (demand.empty && waiting.size === 0) return;
    }
    this.#crossOrigin(generationId, demand);
  }

  *#backwards(generationId: string, before: number): Generator<Step> {
    for (let seq = before, more = true; more;) {
      const steps = this.archive.traces.stepsBefore(generationId, seq, STEPS_PER_READ);
      yield* steps;
      more = steps.length === STEPS_PER_READ;
      seq = steps.at(-1)?.seq ?? 0;
    }
  }

  #supplies(step: Step, demand: Demands): boolean {
    const { defines = [], changes = [], imports = [], opaque = false } = step.trace.effects;
    const touched = [...defines, ...changes, ...(step.trace.outside ?? [])];
    const met = opaque ? [...demand.names.keys()] : touched.filter((name) => demand.names.has(name));
    const data = this.reach === "data" ? met.filter((name) => !imports.includes(name)) : met;
    if (data.length < met.length) this.#importers.set(step.cellId, step);
    for (const user of data.flatMap((name) => [...(demand.names.get(name) ?? [])])) {
      this.#sources.set(user, (this.#sources.get(user) ?? new Set<string>()).add(step.cellId));
    }
    // A cell that failed may not have got as far as its assignment.
    if (step.status === "ok") for (const name of defines) demand.names.delete(name);
    return data.length > 0 || (demand.everything && (this.reach === "history" || opaque || touched.length > 0));
  }

  #choose(step: Step, demand: Demands): void {
    const { uses = [], opaque = false } = step.trace.effects;
    if (opaque || this.reach === "history") demand.add("everything", step.cellId);
    demand.add(this.reach === "data" ? uses.filter((name) => !isAmbient(name)) : [...uses, SETTINGS], step.cellId);
    if (this.#chosen.has(step.cellId)) return;
    this.#chosen.set(step.cellId, step);
    if (this.reach === "data") return;
    for (const input of this.archive.traces.inputs(step.cellId)) {
      const cellId = producerOf(this.archive, step, input)?.cellId;
      if (cellId) this.want(cellId);
      // A file outside the workspace has no versions, so it is followed like a variable.
      else if (!isInside(input.path)) demand.add([input.path], step.cellId);
    }
  }

  #crossOrigin(generationId: string, demand: Demands): void {
    const origin = this.archive.store.generations.get(generationId)?.origin;
    if (!origin) return;
    const given = origin.names.filter((name) => demand.everything || demand.names.has(name));
    if (given.length === 0) return;
    if (this.reach === "history") this.#start(origin.asOfCellId, "everything", null);
    for (const name of given) {
      for (const user of usersOf(demand, name)) this.#start(origin.asOfCellId, new Set([name]), user);
    }
    // The variables are taken at the moment of the call that shared them.
    if (origin.kind === "share" && this.reach !== "data") this.want(origin.asOfCellId);
  }
}

/** The names that are wanted at some point of a generation, whose last change before that point is not yet found. */
class Demands {
  /** With the cells that want each. */
  readonly names = new Map<string, Set<string>>();
  everything = false;

  get empty(): boolean {
    return !this.everything && this.names.size === 0;
  }

  add(names: Iterable<string> | "everything", user: string | null): void {
    if (names === "everything") {
      this.everything = true;
      return;
    }
    for (const name of names) {
      const users = this.names.get(name) ?? new Set();
      this.names.set(name, user === null || name === SETTINGS ? users : users.add(user));
    }
  }
}

function usersOf(demand: Demands, name: string): (string | null)[] {
  const users = [...(demand.names.get(name) ?? [])];
  return users.length > 0 ? users : [null];
}

/** State that orders a replay but holds no data. A package's own state, such as DuckDB's tables, may. */
function isAmbient(name: string): boolean {
  return [SETTINGS, "@random", "@numpy.random"].includes(name);
}
