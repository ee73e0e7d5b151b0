import { describeNeeding } from "../support/needs";
import { generate } from "./generate";
import { judge } from "./judge";
import { OUTCOMES, Tally } from "./tally";

/** Between them these have R, pandas, SQLite, a subprocess, a second session, a restart and a restore. */
const SEEDS = [1, 2, 7, 9, 12, 14, 40];

describeNeeding(["POSIX"], `marks in ${SEEDS.length} generated sessions, beside plain Python and R`, () => {
  const tally = new Tally();

  before(async function () {
    // Each step has a deadline of its own.
    this.timeout(0);
    for (const seed of SEEDS) tally.add(await judge(generate(seed)));
    console.log(String(tally));
  });

  for (const outcome of OUTCOMES) it(`keeps to the bound on: ${outcome}`, () => tally.assertWithinBound(outcome));
});
