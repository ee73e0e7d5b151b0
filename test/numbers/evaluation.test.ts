import { assertTargets, evaluate } from "./evaluation";
import { TUNING } from "./sessions";

describe("after a dozen ordinary cells", () => {
  it("honest numbers are computed, and invented ones are not", async () => {
    assertTargets(await evaluate(TUNING.slice(0, 2), 10));
  });
});
