import assert from "node:assert/strict";
import { openAssay } from "../support/assay";
import { deltaEvent, event } from "../support/model-server";

describe("a run's warnings", () => {
  it("tell of a server that cuts the prompt", async () => {
    const usage = event({ usage: { prompt_tokens: 50, completion_tokens: 1 } });
    const { assay } = await openAssay({ script: () => ({ sse: [deltaEvent({ content: "Done" }, "stop"), usage] }) });
    assert.match((await assay.run("word ".repeat(8000))).metadata.warnings.join(), /cutting the prompt/);
    assert.deepEqual((await assay.run("Short", { sessionKey: "other" })).metadata.warnings, []);
  });
});
