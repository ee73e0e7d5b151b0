import { describeNeeding } from "../support/needs";
import { generate, only } from "./generate";
import { judge } from "./judge";
import { OUTCOMES, Tally } from "./tally";

const SESSIONS = [
  only("sqlite", "links"),
  only("chance", "secondSession"),
  only("subprocesses", "forks"),
  only("children"),
  only("rAlone", "chance", "links"),
  only("pandas", "numpy", "duckdb"),
  only("figures", "notebook"),
].map((shares, index) => generate(100_000 + index, shares));

describeNeeding(["POSIX"], `marks in ${SESSIONS.length} generated sessions, beside plain Python and R`, () => {
  const tally = new Tally();

  before(async function () {
    // Each step has a deadline of its own.
    this.timeout(0);
    for (const session of SESSIONS) tally.add(await judge(session));
    console.log(String(tally));
  });

  for (const outcome of OUTCOMES) it(`keeps to the bound on: ${outcome}`, () => tally.assertWithinBound(outcome));
});
