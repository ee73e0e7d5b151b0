import assert from "node:assert/strict";
import * as fc from "fast-check";
import { FenceScanner } from "../../src/core/agent/fences";
import { routeReply } from "../../src/core/agent/reply-routing";
import { seeded } from "../support/seeded";

const route = (text: string, truncated = false) => routeReply({ text, toolCalls: [], truncated }, "fence");
const codeOf = (text: string) => {
  const action = route(text);
  return action.kind === "cell" ? action.cell.code : action.kind;
};

describe("routing a reply", () => {
  for (const [title, text, expected] of [
    ["a python fence", "Look:\n```python\nx = 1\n```", "x = 1"],
    ["the labels py and R, in any case", "```PY\nx\n```", "x"],
    ["CRLF line ends", "```python\r\na\r\nb\r\n```\r\n", "a\nb"],
    ["a fence indented in a list", "1. Do it\n   ```python\n   if a:\n       b\n   ```", "if a:\n    b"],
    ["an unlabelled example before the cell", "```\nrm -rf\n```\n```python\nx\n```", "x"],
    [
      "a fenced snippet in the cell's string",
      '```python\ns = """\n```python\ny\n```\n"""\n```',
      's = """\n```python\ny\n```\n"""',
    ],
    ["a fenced snippet in an R string", '```r\ns <- "\n```\n"\n```', 's <- "\n```\n"'],
    ["a quote in a comment", "```r\n# it's fine\nx\n```\nit's done", "# it's fine\nx"],
    ["a string that never ends, for the kernel to report", '```python\ns = """a\n```', 's = """a'],
    ["a cell inside a longer example fence", "````markdown\n```python\nx\n```\n````", "answer"],
    ["a tilde fence", "~~~python\nx\n~~~", "answer"],
    ["another language", "```bash\nls\n```", "answer"],
    ["inline backticks", "Use ```python x``` here", "answer"],
    ["a fence that is never closed", "```python\nx = (", "answer"],
  ]) {
    it(`reads ${title}`, () => assert.equal(codeOf(text), expected));
  }

  it("never takes a closing line that was cut off", () => {
    assert.equal(route('```python\ns = """\n```', true).kind, "fragment");
  });

  it("puts native calls before a fence, and runs no fence when cells are a tool", () => {
    const reply = { text: "```python\nx\n```", toolCalls: [], truncated: false };
    assert.equal(
      routeReply({ ...reply, toolCalls: [{ id: "1", name: "grep", arguments: "{}" }] }, "fence").kind,
      "tools",
    );
    assert.equal(routeReply(reply, "tool").kind, "answer");
  });

  it("finds the same cells however the text is split", async () => {
    const piece = fc.constantFrom(
      "```",
      "````",
      "~~~",
      "python",
      "r",
      "\n",
      "\n",
      "\r\n",
      '"""',
      '"',
      "'",
      "#",
      "\\",
      " ",
      "x",
    );
    const scan = (chunks: string[]) => {
      const scanner = new FenceScanner();
      for (const chunk of chunks) scanner.push(chunk);
      scanner.finish(true);
      return [scanner.cells, scanner.insideCell];
    };
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
        const text = `\`\`\`python\n${pieces.join("")}`;
        assert.deepEqual(scan(text.split("")), scan([text]));
      }),
      seeded(2000),
    );
  });
});
