// `npm run test:paper`. It installs Python, R and all the recorded packages, which takes minutes and conda-forge.
import assert from "node:assert/strict";
import { assertVerified, describePaperLife } from "./paper-life";

describePaperLife("a paper, in an environment built from its record", async (clone) => {
  assert.match(await assertVerified(clone, "--build-env"), /Building the recorded environment science/);
});
