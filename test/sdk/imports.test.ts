import assert from "node:assert/strict";
import * as fc from "fast-check";
import { AssayError } from "../support/built";
import { openAgent } from "../support/agents";
import { seeded } from "../support/seeded";

describe("imports under a seeded fuzz", () => {
  it("either refuses an import or can show it and send it", async () => {
    const { assay, client } = await openAgent({ script: () => "Fine." });
    const fields = [
      "content",
      "tool_calls",
      "tool_call_id",
      "images",
      "providerData",
      "runtimeContext",
      "assay",
      "name",
      "reasoning",
    ];
    const message = fc
      .tuple(
        fc.constantFrom("user", "assistant", "tool", "system"),
        fc.dictionary(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 })),
      )
      .map(([role, rest]) => ({ role, content: "text", ...rest }));
    let count = 0;
    let accepted = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(message, { maxLength: 4 }), async (messages) => {
        const key = `fuzz ${count++}`;
        const stored = await assay.sessions
          .restore({ key, messages } as never)
          .catch((error) => assert.ok(error instanceof AssayError));
        if (!stored) return assert.equal(assay.sessions.get(key), null);
        accepted += 1;
        await client.request("session/view", { sessionKey: key });
        assert.equal((await assay.run("Go", { sessionKey: key })).content, "Fine.");
      }),
      seeded(80),
    );
    assert.ok(accepted > 20);
  });
});
