import assert from "node:assert/strict";

/** The share that each may have, of the times that it could have happened. */
const MARK_BOUNDS = {
  "broken session": 0,
  "false current": 0,
  "false identical": 0,
  "export with other bytes": 0,
  "export that misses a change": 0,
  "needlessly stale": 0.02,
  "unknown, in plain Python": 0.02,
  "unknown, with R": 0.02,
  // A process that runs on past its statement is not followed, nor which process variables one uses.
  "unknown, with other processes": 0.2,
  // Not every statement that has lost its input can be passed over.
  "needlessly not identical": 0.05,
  "export that fails": 0.05,
};

const REFRESH_BOUNDS = {
  "broken session": 0,
  "refreshed to other bytes": 0,
  "left stale": 0.01,
  "cell run twice": 0,
  "cell run needlessly": 0.05,
};

const BOUNDS = { ...MARK_BOUNDS, ...REFRESH_BOUNDS };

export type Outcome = keyof typeof BOUNDS;

export const OUTCOMES = Object.keys(MARK_BOUNDS) as Outcome[];
export const REFRESH_OUTCOMES = Object.keys(REFRESH_BOUNDS) as Outcome[];

/** One time that something could have gone wrong. If it did, the report says how. */
export interface Observation {
  outcome: Outcome;
  report: string | null;
}

export class Tally {
  readonly #counts;

  constructor(outcomes = OUTCOMES) {
    this.#counts = new Map(outcomes.map((outcome) => [outcome, { chances: 0, reports: [] as string[] }]));
  }

  add(observations: Observation[]) {
    for (const { outcome, report } of observations) {
      const count = this.#counts.get(outcome)!;
      count.chances++;
      if (report !== null) count.reports.push(report);
    }
  }

  assertWithinBound(outcome: Outcome) {
    const { chances, reports } = this.#counts.get(outcome)!;
    const [shortest] = reports.toSorted((a, b) => a.length - b.length);
    assert.ok(chances > 0, `There was no chance of: ${outcome}. Run more sessions.`);
    assert.ok(reports.length <= BOUNDS[outcome] * chances, `${this.#line(outcome)}. The shortest case:\n${shortest}`);
  }

  toString() {
    return [...this.#counts.keys()].map((outcome) => `    ${this.#line(outcome)}`).join("\n");
  }

  #line(outcome: Outcome) {
    const { chances, reports } = this.#counts.get(outcome)!;
    return `${outcome}: ${reports.length} of ${chances} (${((100 * reports.length) / (chances || 1)).toFixed(1)}%)`;
  }
}
