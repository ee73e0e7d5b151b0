// What each kernel of a refresh has run, and so what it can run next.
import { remembered, type Node } from "../../provenance/graph/nodes";
import type { Agenda } from "./agenda";
import { conflict, type Lane, type Step, type Steps } from "./steps";

interface Progress {
  ran: Set<Step>;
  /** The nodes whose steps are all among those. */
  known: Set<Node>;
}

/**
 * A step runs only once it is known to be needed, which may be after later steps of its kernel. That is sound as long
 * as they keep to different variables.
 */
export class Lanes {
  readonly #steps: Map<Lane, Step[]>;
  readonly #progress = new Map<Lane, Progress>();
  readonly #used = new Map<Lane, Set<string>>();

  constructor(
    private readonly steps: Steps,
    private readonly agenda: Agenda,
  ) {
    this.#steps = agenda.lanes;
  }

  /** What has yet to run for a step, itself included. `done` is to be called once all of it has. */
  lacking(step: Step): { steps: Step[]; done: () => void } {
    const { known } = this.#of(step.lane);
    const { steps, reached } = this.steps.neededBy(step, known);
    return { steps: steps.filter((one) => !this.hasRun(one)), done: () => reached.forEach((node) => known.add(node)) };
  }

  hasRun(step: Step): boolean {
    const { ran } = this.#of(step.lane);
    return ran.has(step) || ran.has(step.imports?.of ?? step);
  }

  note(step: Step): void {
    this.#of(step.lane).ran.add(step);
  }

  /** Whether a later step has run that should have come after this one. */
  isTooLateFor(step: Step): boolean {
    return [...this.#of(step.lane).ran].some((other) => other.seq > step.seq && this.#conflict(step, other));
  }

  /** The steps that a later one may need, and for which it would be too late after this one. */
  mustPrecede(step: Step): Step[] {
    const isWanted = (other: Step): boolean => (this.agenda.neededUntil.get(other) ?? 0) > step.seq;
    return (this.#steps.get(step.lane) ?? []).filter(
      (other) => other.seq < step.seq && isWanted(other) && !this.hasRun(other) && this.#conflict(other, step),
    );
  }

  /** The steps of other kernels that a step may wait for. */
  runDuring({ seq, waitsUntil, lane }: Step): Step[] {
    if (waitsUntil === seq) return [];
    const steps = [...this.agenda.neededUntil.keys()];
    return steps.filter((other) => other.lane !== lane && other.seq > seq && other.seq <= waitsUntil);
  }

  /** The lanes in use that have no step after that one. */
  finishedBy(seq: number): Lane[] {
    return [...this.#progress.keys()].filter((lane) => (this.#steps.get(lane)?.at(-1)?.seq ?? 0) <= seq);
  }

  /** Its kernel has ended. */
  forget(lane: Lane): void {
    this.#progress.delete(lane);
  }

  #of(lane: Lane): Progress {
    return remembered(this.#progress, lane, () => ({ ran: new Set(), known: new Set() }));
  }

  #conflict(earlier: Step, later: Step): boolean {
    const { lane } = earlier;
    const usedIn = (): Set<string> => new Set(this.#steps.get(lane)?.flatMap(({ trace }) => trace.effects.uses ?? []));
    return conflict(earlier, later, (name) => remembered(this.#used, lane, usedIn).has(name));
  }
}
