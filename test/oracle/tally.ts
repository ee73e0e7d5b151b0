import assert from "node:assert/strict";

/** The share that each may have, of the marks that could have gone wrong in that way. */
const ALLOWED = {
  "false current": 0,
  "false identical": 0,
  "needlessly stale": 0.02,
  "unknown, in plain Python": 0.02,
  // A replay runs whole cells, so it fails when any statement in them has lost its input.
  "needlessly not identical": 0.3,
};

export type Fault = keyof typeof ALLOWED;

export const FAULTS = Object.keys(ALLOWED) as Fault[];

/** The last is no fault, since not all that these read can be seen. It is only reported. */
const OUTCOMES = [...FAULTS, "unknown, with R or a subprocess"] as const;

type Outcome = (typeof OUTCOMES)[number];

export class Tally {
  sessions = 0;
  readonly #counts = new Map(OUTCOMES.map((outcome) => [outcome, { chances: 0, reports: [] as string[] }]));

  count(outcome: Outcome, happened: boolean, report: string) {
    const count = this.#counts.get(outcome)!;
    count.chances++;
    if (happened) count.reports.push(report);
  }

  reports(fault: Fault) {
    return this.#counts.get(fault)!.reports;
  }

  assertWithinBound(fault: Fault) {
    const { chances, reports } = this.#counts.get(fault)!;
    assert.ok(chances > 0, `No mark could have been ${fault}. Run more sessions.`);
    const [shortest] = reports.toSorted((a, b) => a.length - b.length);
    assert.ok(reports.length <= ALLOWED[fault] * chances, `${this.#line(fault)}. The shortest case:\n${shortest}`);
  }

  toString() {
    return [`${this.sessions} sessions`, ...OUTCOMES.map((outcome) => this.#line(outcome))].join("\n");
  }

  #line(outcome: Outcome) {
    const { chances, reports } = this.#counts.get(outcome)!;
    return `${outcome}: ${reports.length} of ${chances} (${((100 * reports.length) / (chances || 1)).toFixed(1)}%)`;
  }
}
