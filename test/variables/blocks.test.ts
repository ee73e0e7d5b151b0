import assert from "node:assert/strict";
import { blockAt, codeOfLines } from "../../src/editor/console/blocks";

describe("blocks of a console or a script", () => {
  const lines = ["import os", "# %% load", "", "x = 1", "", "#%%", "y = 2"];

  it("run from one marker to the next, or to either end of the text", () => {
    const codeAt = (line: number) => codeOfLines(lines.slice(blockAt(lines, line).start, blockAt(lines, line).end));
    assert.deepEqual([0, 1, 4, 5, 6].map(codeAt), ["import os", "x = 1", "x = 1", "y = 2", "y = 2"]);
  });

  it("lose the indentation of their first statement", () => {
    assert.equal(
      codeOfLines(["# note", "    if x:", "        y()", "", "    z()", "  "]),
      "# note\nif x:\n    y()\n\nz()",
    );
  });
});
