import { assertTargets, evaluate } from "../test/numbers/evaluation";
import { HELD_OUT } from "../test/numbers/held-out";
import { TUNING } from "../test/numbers/sessions";

describe("the statuses of numbers", () => {
  it("on the sessions that the matcher was tuned on", async () => assertTargets(await evaluate(TUNING, 20)));
  it("on held-out sessions", async () => assertTargets(await evaluate(HELD_OUT, 20)));
});
