import assert from "node:assert/strict";
import { join } from "node:path";
import { execa } from "execa";
import * as fc from "fast-check";
import { readDotenv } from "../../src/core/environments/dotenv-file";
import { thisMachine } from "../../src/core/environments/machine";
import { workspaceVariables } from "../../src/core/environments/variables";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { seeded } from "../support/seeded";
import { TOOLS_PYTHON } from "../support/toolchain";

const INHERITED = { OUTER: "from outside", EMPTY: "" };

const ORACLE = `
import json, logging, os, sys, dotenv
class Count(logging.Handler):
    def emit(self, record): complaints.append(record)
logging.getLogger("dotenv.main").addHandler(Count())
inherited, paths = json.load(sys.stdin)
os.environ, results = inherited, []
for path in paths:
    complaints = []
    values = {name: value for name, value in dotenv.dotenv_values(path).items() if value is not None and "=" not in name}
    results.append({"declared": values, "warned": bool(complaints)})
print(json.dumps(results))`;

const oneOf = (...texts: string[]) => fc.constantFrom(...texts);
const joined = (parts: fc.Arbitrary<string[]>) => parts.map((texts) => texts.join(""));
const piece = oneOf(
  ...[
    "a",
    "B",
    "é",
    "雨",
    "😀",
    " ",
    "\t",
    "\u00a0",
    "\u2028",
    "#",
    " #",
    "=",
    "'",
    '"',
    "`",
    "\\",
    "\\n",
    '\\"',
    "\\'",
  ],
  ...["\\\\", "\\t", "\\x41", "$", "$A", "{", "}", ":-", "${A}", "${B:-d}", "${NOPE}", "${NOPE:-x y}", "${OUTER}"],
  ...["${EMPTY:-d}", "${A:d}", "${}", "export ", "\n", "\r\n"],
);
const text = joined(fc.array(piece, { maxLength: 6 }));
const statement = joined(
  fc.tuple(
    oneOf("", "", " ", "export ", "# ", "export # "),
    oneOf("A", "B", "C.D-E", "'A B'", "OUTER", "__proto__", "export"),
    oneOf("=", "=", "=", " = ", "= ", "", ": "),
    fc.tuple(oneOf("", "", "'", '"'), text).map(([quote, value]) => quote + value + quote),
    oneOf("", "", " ", " # note", "#note"),
    oneOf("\n", "\n", "\r\n", "\r", "\n\n", ""),
  ),
);
const file = joined(
  fc.tuple(oneOf("", "", "\ufeff"), joined(fc.array(fc.oneof(statement, statement, text), { maxLength: 6 }))),
);

describe(".env", () => {
  it("is read as python-dotenv reads it", async () => {
    needs("python-dotenv");
    const files = await fc.sample(file, seeded(1000));
    const folder = temporaryFolder(Object.fromEntries(files.map((content, index) => [`${index}/.env`, content])));
    const input = JSON.stringify([INHERITED, files.map((_, index) => join(folder, `${index}`, ".env"))]);
    const expected = JSON.parse((await execa(TOOLS_PYTHON, ["-X", "utf8", "-c", ORACLE], { input })).stdout);
    const machine = { ...thisMachine(), platform: "linux" as const, variables: INHERITED };
    for (const [index, content] of files.entries()) {
      const { declared, warnings } = await workspaceVariables(join(folder, `${index}`), machine, {
        names: [],
        values: [],
      });
      assert.deepEqual({ content, declared, warned: warnings.length > 0 }, { content, ...expected[index] });
    }
  });

  it("reaches a cell, and names the lines that it passed over without quoting them", async () => {
    const lines = [
      "A=p@ss#word1",
      'G="a\\"b"',
      "I=${NOPE:-dflt}",
      "",
      "TOKEN: hunter2",
      "OPENAI_API_KEY=k",
      "J=${OPENAI_API_KEY}",
    ];
    const { print, events, warnings } = await openAssay({ files: { ".env": lines.join("\n") } });
    const values = await print("import json, os; print(json.dumps([os.environ[name] for name in 'AGIJ']))");
    assert.deepEqual(JSON.parse(values), ["p@ss#word1", 'a"b', "dflt", ""]);
    const told = JSON.stringify([events, warnings]);
    assert.match(told, /\.env sets nothing at line 5\./);
    assert.doesNotMatch(told, /hunter2/);
  });

  it("passes over a value that is not UTF-8, and keeps the others", () => {
    const { assignments, unreadLines } = readDotenv(Buffer.from("# é\nA=café\nB=2\n", "latin1"));
    assert.deepEqual([assignments, unreadLines], [[{ name: "B", value: "2" }], [2]]);
  });
});
