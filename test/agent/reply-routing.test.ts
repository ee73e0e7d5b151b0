import assert from "node:assert/strict";
import * as fc from "fast-check";
import { FenceScanner } from "../../src/core/agent/fences";
import { routeReply, type Routing } from "../../src/core/agent/reply-routing";
import { seeded } from "../support/seeded";

const FENCES: Routing = {
  cells: "fence",
  tools: ["grep", "read_file"],
  hasRunCell: false,
  followsFences: false,
  doubted: false,
};
const TOOLS: Routing = { ...FENCES, cells: "tool" };

/** The code of the first cell, or else the flaw, or else "answer". */
function codeOf(text: string, routing = FENCES, truncated = false) {
  const action = routeReply({ text, toolCalls: [], truncated }, routing);
  if (action.kind === "calls") return action.calls[0].arguments.code;
  return action.kind === "flawed" ? action.flaw : action.kind;
}

function callsOf(text: string, made: [name: string, args: unknown][], routing = FENCES, truncated = false) {
  const toolCalls = made.map(([name, args], id) => ({
    id: String(id),
    name,
    arguments: typeof args === "string" ? args : JSON.stringify(args),
  }));
  const action = routeReply({ text, toolCalls, truncated }, routing);
  assert.equal(action.kind, "calls");
  return action;
}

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
    ["a tilde fence", "Like so:\n~~~python\nx\n~~~", "answer"],
    ["a tilde fence and nothing else", "~~~python\nx\n~~~", "not-run"],
    ["another language", "Install it with:\n```bash\nls\n```", "answer"],
    ["a shell command whose output is awaited", "Let me look.\n```bash\nls\n```", "not-run"],
    ["an unlabelled block whose output is awaited", "I'll load it:\n```\nx\n```", "not-run"],
    ["an unlabelled example", "Let me show you:\n```\nx\n```", "answer"],
    ["a step that is announced and not taken", "Good. Now let me load the data:", "not-run"],
    ["a cell that opens in a sentence", "Here goes: ```python\nx\n```", "x"],
    ["a cell that closes in its last line", "```python\nx```", "unclosed"],
    ["a console transcript", "```pycon\n>>> x\n```", "answer"],
    ["white space", " \n", "empty"],
    ["a stray end token", "<|im_end|>", "empty"],
    ["inline backticks", "Use ```python x``` here", "answer"],
    ["a fence that is never closed", "```python\nx = (", "unclosed"],
  ]) {
    it(`reads ${title}`, () => assert.equal(codeOf(text), expected));
  }

  it("never takes a closing line that was cut off", () => {
    assert.equal(codeOf('```python\ns = """\n```', FENCES, true), "cut-off");
  });

  it("knows the labels that models give to cells", () => {
    const labels = {
      python: [
        "python3",
        "python3.12",
        "py3",
        "ipython",
        "{python}",
        "{.python}",
        "{code-cell} ipython3",
        "python:a.py",
      ],
      r: ["R", "{r}", "{r setup, echo=FALSE}", "{r,echo=FALSE}", "Rscript"],
    };
    for (const [language, some] of Object.entries(labels))
      for (const label of some)
        assert.deepEqual(callsOf(`\`\`\`${label}\nx\n\`\`\``, []).calls[0].arguments, { code: "x", language }, label);
    for (const label of ["ruby", "rust", "python-repl", "pytb", "r-output", "{ruby}"])
      assert.equal(codeOf(`\`\`\`${label}\nx\n\`\`\``), "answer", label);
  });

  it("runs a fence before the native calls beside it, and once if one of them repeats it", () => {
    const names = (made: [string, unknown]) => callsOf("```python\nx\n```", [made]).calls.map(({ name }) => name);
    assert.deepEqual(names(["grep", {}]), ["run_cell", "grep"]);
    assert.deepEqual(names(["python", { code: "x\n" }]), ["run_cell"]);
    assert.equal(callsOf("```python\nx", [["grep", {}]]).flaw, "unclosed");
    assert.equal(callsOf("<function=read_file>", [["grep", {}]]).flaw, "unreadable");
    assert.equal(callsOf("<function=read_file>\n```python\nx\n```", []).flaw, "unreadable");
  });

  it("runs no fence when cells are a tool, and doubts only once one that seems meant to run", () => {
    const block = "```python\nx\n```";
    assert.equal(codeOf(`You could write:\n${block}`, TOOLS), "answer");
    assert.equal(codeOf(block, { ...TOOLS, hasRunCell: true }), "answer");
    for (const text of [
      block,
      "```\nx\n```",
      `I'll compute it.\n\n${block}`,
      `I'll compute it. Here is the code:\n${block}`,
      `Let me load the data.\n${block}\nThen I can plot it.`,
      "The file is large. Let me check its columns first.",
    ]) {
      assert.equal(codeOf(text, TOOLS), "not-run");
      assert.equal(codeOf(text, { ...TOOLS, doubted: true }), "answer");
    }
    for (const text of [`I'll walk you through it.\n${block}\nThat is all.`, "2014. Let me know if you want a plot."])
      assert.equal(codeOf(text, TOOLS), "answer", text);
    const { calls, flaw } = callsOf(block, [["grep", {}]], TOOLS);
    assert.deepEqual([calls.length, flaw], [1, "not-run"]);
    assert.equal(callsOf(block, [["run_cell", { code: "x" }]], TOOLS).flaw, undefined);
  });

  for (const routing of [FENCES, TOOLS]) {
    const json = '{"name": "run_cell", "arguments": {"code": "x"}}';

    it(`reads a call that is written as JSON in the text, in ${routing.cells} mode`, () => {
      for (const text of [
        `<tool_call>${json}</tool_call>`,
        `First this. <tool_call>\n${json}`,
        `[TOOL_CALLS][${json}]`,
        '<|python_tag|>{"name": "python", "parameters": {"code": "x"}}<|eom_id|>',
        `Looking.\n${json}`,
        String.raw`{"type": "function", "function": {"name": "run_cell", "arguments": "{\"code\": \"x\"}"}}`,
      ])
        assert.equal(codeOf(text, routing), "x", text);
      assert.equal(callsOf(`<tool_call>${json}</tool_call>\n`.repeat(2), [], routing).calls.length, 2);
      assert.equal(codeOf(`<tool_call>${json}`, routing, true), "cut-off");
    });

    it(`asks again for a call in any other form, in ${routing.cells} mode`, () => {
      for (const text of [
        `<tool_call>${json}</tool_call> The result is 5.`,
        '<tool_call>{"name": "run_cell", "arguments": {"code": "x"</tool_call>',
        '{"name": "run_cell", "arguments": {"code": "a\nb"}}',
        "<tool_call>\n<function=run_cell>\n<parameter=code>\nx\n</parameter>\n</function>\n</tool_call>",
        '<function_calls><invoke name="run_cell">',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>run_cell",
        "<|tool_calls_section_begin|>",
        '[TOOL_CALLS]run_cell[ARGS]{"code": "x"}',
        "<|python_tag|>print(1)",
        '<|channel|>commentary to=functions.run_cell <|message|>{"code": "x"}',
        "```tool_code\nprint(1)\n```",
        '[read_file(path="a.csv")]',
        "Action: python\nAction Input: x",
        '[Called grep with {"pattern": "a"}]',
      ])
        assert.equal(codeOf(text, routing), "unreadable", text);
      assert.equal(codeOf(`\`\`\`json\n${json}\n\`\`\``, routing), "not-run");
    });

    it(`takes a quoted call, and data that looks like one, for an answer, in ${routing.cells} mode`, () => {
      for (const text of [
        "12 rows hold `<tool_call>`.",
        `Row 3 is:\n\`\`\`\n<tool_call>${json}</tool_call>\n\`\`\`\nIt is the longest.`,
        '{"name": "Ada", "parameters": {"n": 3}}',
        "mean(x=3) is wrong.",
      ])
        assert.equal(codeOf(text, routing), "answer", text);
    });
  }

  it("takes a call that is nearly right for the one that was meant", () => {
    for (const [name, given, meant] of [
      ["python", { code: "x" }, { code: "x" }],
      ["python", "print(1)", { code: "print(1)" }],
      ["functions.runCell", { source: "x", lang: "R" }, { code: "x", language: "r" }],
      ["run_cell<|channel|>commentary", { code: "x", language: "python3" }, { code: "x", language: "python" }],
      ["code_interpreter", { input: ["a\n", "b"] }, { code: "a\nb" }],
      ["execute_r", { script: "x" }, { code: "x", language: "r" }],
      ["run_cell", { code: "```r\nx\n```", language: null }, { code: "x", language: "r" }],
      ["run_cell", JSON.stringify('{"code": "x"}'), { code: "x" }],
      ["run_cell", { code: "ls", language: "bash" }, { code: "ls", language: "bash" }],
    ] as const) {
      const [call] = callsOf("", [[name, given]]).calls;
      assert.deepEqual([call.name, call.arguments, call.problem], ["run_cell", meant, undefined], name);
    }
    const [final] = callsOf("", [["final_answer", { answer: "5" }]]).calls;
    assert.deepEqual([final.name, final.arguments], ["finalize_response", { summary: "5" }]);
    assert.equal(callsOf("", [["ReadFile", {}]]).calls[0].name, "read_file");
    assert.equal(callsOf("", [["python", {}]], { ...FENCES, tools: ["python"] }).calls[0].name, "python");
  });

  it("never runs the call in which a reply was cut off", () => {
    const { calls } = callsOf(
      "",
      [
        ["grep", {}],
        ["python", "os.remove(a"],
      ],
      TOOLS,
      true,
    );
    assert.deepEqual(
      calls.map(({ problem }) => /cut off/.test(problem ?? "")),
      [false, true],
    );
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
