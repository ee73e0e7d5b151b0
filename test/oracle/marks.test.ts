import { describeNeeding } from "../support/needs";
import { generate, only } from "./generate";
import { judge } from "./judge";
import { OUTCOMES, Tally } from "./tally";

const SESSIONS = [
  generate(100_000, only("sqlite", "links")),
  generate(100_001, only("chance", "secondSession")),
  generate(100_003, only("subprocesses")),
  generate(100_003, only("children")),
  generate(100_004, only("rAlone", "chance", "links")),
];
/** Each of its kernels is slow to start, so it has no replay. */
const HEAVY = generate(100_005, only("pandas", "numpy", "duckdb"));

describeNeeding(["POSIX"], `marks in ${SESSIONS.length + 1} generated sessions, beside plain Python and R`, () => {
  const tally = new Tally();

  before(async function () {
    // Each step has a deadline of its own.
    this.timeout(0);
    for (const session of SESSIONS) tally.add(await judge(session));
    tally.add(await judge(HEAVY, { statesOnly: true }));
    console.log(String(tally));
  });

  for (const outcome of OUTCOMES) it(`keeps to the bound on: ${outcome}`, () => tally.assertWithinBound(outcome));
});
