import assert from "node:assert/strict";
import { checkNumbers } from "../../src/core/agent/numbers";
import { openAgent } from "../support/agents";
import { cell } from "../support/model-server";

const check = (answer: string, output: string, given = "") =>
  checkNumbers(answer, () => ({ cells: [{ cellId: "c", text: output }], given: [given] })).map(
    ({ text, cellId }) => `${text}${cellId ? "" : "?"}`,
  );

describe("checked numbers", () => {
  for (const [title, answer, output, expected] of [
    ["rounding", "About 1232.8 mm, or 1233", "1232.7999999", ["1232.8", "1233"]],
    ["wrong rounding", "1232.7 mm", "1232.7999999", ["1232.7?"]],
    ["separators", "1,461 rows", "(1461, 6)", ["1,461"]],
    ["a CSV row", "234 cases", "1,234,7", ["234"]],
    ["percent", "42.5% and 7%", "0.4251 7.0", ["42.5%", "7%"]],
    ["a word for the scale", "1.2 million rows", "1203311", ["1.2"]],
    ["an exponent", "p = 0.00012", "1.2e-04", ["0.00012"]],
    ["a sign", "It fell by 3.2, to -8", "-3.2 8", ["3.2", "-8?"]],
    ["digits that only look alike", "12 stations", "3120", ["12?"]],
    ["years, dates, numbering and code", "1. In 2014, on 2014-03-05 at 10:30, `x[99]`\n```\n77\n```", "", []],
    ["names with digits", "PM2.5 in v1.2.3 and Q4", "", []],
  ] as const) {
    it(`allows for ${title}`, () => assert.deepEqual(check(answer, output), expected));
  }

  it("leaves out what the user wrote", () => {
    assert.deepEqual(check("Above 25 mm on 9 days", "", "days above 25 mm?"), ["9?"]);
  });

  it("reads no older output once every number is found", () => {
    function* cells() {
      yield { cellId: "new", text: "1.5 2.5" };
      assert.fail("An older cell was read.");
    }
    assert.equal(checkNumbers("1.5 or 2.5", () => ({ cells: cells(), given: [] })).length, 2);
  });

  it("links a run's numbers to the cell that showed them", async () => {
    const { assay } = await openAgent({ script: [cell("print(1200 + 32.8)"), "It was 1,232.8 mm, not 999."] });
    const { metadata, messages } = await assay.run("How much?");
    assert.deepEqual(metadata.numbers, [
      { text: "1,232.8", cellId: messages[2].cellId },
      { text: "999", cellId: null },
    ]);
  });
});
