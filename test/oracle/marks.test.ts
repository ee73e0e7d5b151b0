import { SEED } from "../support/seeded";
import { generate } from "./generate";
import { judge } from "./judge";
import { FAULTS, Tally } from "./tally";

/** Between them these have R, pandas, SQLite, a subprocess, a second session, a restart and a restore. */
const QUICK_SEEDS = [1, 2, 7, 9, 12, 14, 40];

const { ASSAY_ORACLE_SESSIONS: count } = process.env;
const seeds = count ? Array.from({ length: Number(count) }, (_, index) => SEED + index) : QUICK_SEEDS;

describe(`marks in ${seeds.length} generated sessions, beside plain Python and R`, () => {
  const tally = new Tally();

  before(async function () {
    // Each step has a deadline of its own.
    this.timeout(0);
    for (const seed of seeds) await judge(generate(seed), tally);
    console.log(String(tally).replace(/^/gm, "    "));
  });

  for (const fault of FAULTS) it(`keeps to the bound on: ${fault}`, () => tally.assertWithinBound(fault));
});
