// The quick part of the corpus. `npm run stress -- findings` runs all of it.
import assert from "node:assert/strict";
import { runFile, score } from "./corpus";

describe("findings, on a part of the corpus", () => {
  for (const file of ["pandas-faults.py", "polars-faults.py", "other-sound.py"]) {
    it(`finds every fault and troubles no sound cell in ${file}`, async () => {
      const { faults, sound, missed, alarms, report } = score((await runFile(file)).outcomes);
      assert.ok(faults + sound > 0 && missed + alarms === 0, report);
    });
  }
});
