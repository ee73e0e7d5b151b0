import assert from "node:assert/strict";
import { describeNeeding } from "../support/needs";
import { compareClones } from "./clones";
import { generate, only } from "./generate";

const COUNT = Number(process.env.ASSAY_ORACLE_SESSIONS ?? 1);

describeNeeding(["POSIX"], "a clone of a generated session", () => {
  for (let seed = 300_000; seed < 300_000 + COUNT; seed++) {
    it(`has the states of the original, and saves the same record (seed ${seed})`, async () => {
      assert.ok((await compareClones(generate(seed, only("secondSession", "children", "sqlite")))) > 0);
    });
  }
});
