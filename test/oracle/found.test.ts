// Faults that generated sessions found, each cut down to its cause.
import assert from "node:assert/strict";
import { describeNeeding } from "../support/needs";
import { FIRST_PYTHON_CELL } from "./habits/python";
import { judge } from "./judge";
import type { Action, Cell, Step } from "./session";

const files = { "data/a.csv": "value\n1\n", "data/b.csv": "value\n2\n" };
const LAB = "data/lab.db";
const newRow = (value: number): Step => ({ type: "change", path: LAB, how: "insert a row", value });
const editB: Step = { type: "change", path: "data/b.csv", how: "write", content: "value\n3\n" };

function cell(...actions: (string | Action)[]): Cell {
  const all = actions.map((action) => (typeof action === "string" ? { code: action } : action));
  return { type: "cell", session: "first", language: "python", actions: all };
}

function save(writes: string, values: string): Action {
  return { code: `save('${writes}', ${values})`, writes };
}

const assertFaultless = (...steps: Step[]) => assertSession(steps, false);
/** Without the replays and exports, which cost most. */
const assertStates = (...steps: Step[]) => assertSession(steps, true);

async function assertSession(steps: Step[], statesOnly: boolean) {
  const all: Step[] = [cell(...FIRST_PYTHON_CELL), ...steps, { type: "check" }];
  const observations = await judge({ python: "newest", files, steps: all }, { statesOnly });
  for (const { outcome, report } of observations) assert.equal(report, null, `${outcome}: ${report}`);
}

describeNeeding(["POSIX"], "marks that were once wrong", () => {
  it("tells a list from those that were computed from it, and from a file that it was written to", () =>
    assertStates(
      cell(
        "a = load('data/a.csv')",
        "longer = a + [0]",
        "alias = longer",
        "other = [0]",
        "other.extend(a)",
        {
          code: "with open('a.csv', 'w') as out:\n    out.write(text(a))\n    out.write(text(other))",
          writes: "a.csv",
        },
        "longer.extend(load('data/b.csv'))",
        "other.extend(load('data/b.csv'))",
      ),
      cell(save("alias.csv", "alias"), save("same.csv", "a")),
      editB,
    ));

  it("does not take a method that is given a file's rows for a change of settings", () =>
    assertStates(
      cell(
        "class Tally:\n    def __init__(self): self.seen = []\n    def add(self, more): self.seen.extend(more)",
        "tally = Tally()",
        "tally.add(load('data/b.csv'))",
      ),
      cell(save("seen.csv", "tally.seen"), save("same.csv", "load('data/a.csv')")),
      editB,
    ));

  it("replays a listing with the file that a later cell edits in place", () =>
    assertFaultless(
      cell("sizes = [len(os.listdir('data'))]"),
      cell(save("data/b.csv", "load('data/b.csv') + [4]"), "more = [5]"),
      cell(save("count.csv", "sizes + more")),
    ));

  it("has a child compute again what it submitted", () =>
    assertFaultless(
      cell(`seen = host.delegate("<cell>host.submit_output(load('data/b.csv'))</cell>", share=['load'])['output']`),
      cell(`kept = host.delegate("<cell>host.submit_output(load('data/a.csv'))</cell>", share=['load'])['output']`),
      cell(save("seen.csv", "seen")),
      cell(save("kept.csv", "kept")),
      editB,
    ));

  it("counts an append that had nothing to add", () =>
    assertStates(
      cell(save("log.csv", "[1]")),
      cell({
        code: "with open('log.csv', 'a') as log:\n    log.writelines(glob.glob('data/new*'))",
        writes: "log.csv",
      }),
      { type: "change", path: "data/new.csv", how: "write", content: "value\n" },
    ));

  it("does not take a database's log for the work of a cell that only opened it", () =>
    assertStates(
      newRow(1),
      cell(`first = sqlite3.connect('${LAB}')`, "first.execute('select * from t').fetchall()"),
      newRow(2),
      cell(`second = sqlite3.connect('${LAB}')`),
      cell("rows = [n for n, in second.execute('select value from t')]", save("other.csv", "[1]")),
      cell(save("rows.csv", "rows")),
      newRow(3),
    ));

  it("does not join two lists by a mistyped name", () =>
    assertStates(
      cell("a, b = [1], [2]", "alias = b"),
      cell({ code: "b = b + typo", fails: true }),
      cell("b.extend(load('data/b.csv'))"),
      cell({ code: "a = a + typo", fails: true }),
      cell(save("a.csv", "a")),
      editB,
    ));

  it("follows a link that the code resolved for itself", () =>
    assertFaultless(
      { type: "change", path: "latest", how: "link", to: "data/a.csv" },
      { type: "change", path: "folder", how: "link", to: "data" },
      cell("latest = Path('latest').resolve()", "folder = os.path.realpath('folder')"),
      cell(save("latest.csv", "load(latest)")),
      cell(save("same.csv", "load(folder + '/a.csv')")),
      { type: "change", path: "latest", how: "link", to: "data/b.csv" },
    ));

  it("does not take a function for changed by the pool that ran it", () =>
    assertStates(
      cell("from concurrent.futures import ThreadPoolExecutor"),
      cell("with ThreadPoolExecutor() as pool:\n    both = sum(pool.map(load, ['data/a.csv', 'data/b.csv']), [])"),
      cell(save("both.csv", "both")),
      cell(save("same.csv", "load('data/a.csv')")),
      editB,
    ));

  it("follows an assignment that failed for want of a file", () =>
    assertStates(
      cell("values = [1]"),
      cell({ code: "values = load('data/new.csv')", fails: true }),
      cell(save("values.csv", "values")),
      { type: "change", path: "data/new.csv", how: "write", content: "value\n2\n" },
    ));
});
