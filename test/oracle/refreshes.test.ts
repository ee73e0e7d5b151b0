import { describeNeeding } from "../support/needs";
import { generate, only } from "./generate";
import { judgeRefreshes } from "./refreshes";
import { REFRESH_OUTCOMES, Tally } from "./tally";

const SESSIONS = [
  generate(200_010, only("chance", "secondSession")),
  generate(200_011, only("children", "sqlite")),
  // A cell edits a file in place and reads it back, and a later one appends to it.
  generate(300_006),
];

describeNeeding(["POSIX"], `refreshes in ${SESSIONS.length} generated sessions, beside running all again`, () => {
  const tally = new Tally(REFRESH_OUTCOMES);

  before(async function () {
    // Each step has a deadline of its own.
    this.timeout(0);
    for (const session of SESSIONS) tally.add(await judgeRefreshes(session));
    console.log(String(tally));
  });

  for (const outcome of REFRESH_OUTCOMES)
    it(`keeps to the bound on: ${outcome}`, () => tally.assertWithinBound(outcome));
});
