import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { adoptSessions } from "../../src/core/store/location/data-folder";
import { openProject } from "../provenance/project";
import { temporaryFolder } from "../support/folders";
import { REPOSITORY } from "../support/toolchain";

const FIXTURE = join(REPOSITORY, "test", "fixtures", "work-0.1.0");

describe("the graph of work that version 0.1.0 recorded", () => {
  let copies = 0;

  async function open() {
    const home = process.env.ASSAY_HOME!;
    const workspace = temporaryFolder();
    const from = `work-${copies++}`;
    cpSync(join(FIXTURE, "workspace"), workspace, { recursive: true });
    cpSync(join(FIXTURE, "data"), join(home, "workspaces", from), { recursive: true });
    await adoptSessions({ home, workspace, from });
    const project = await openProject({ workspace });
    const inState = async (wanted: string) =>
      (await project.provenance.artifacts())
        .filter(({ state }) => state === wanted)
        .map(({ path }) => path.replace(".txt", ""));
    return { ...project, inState };
  }

  it("has the same records and replays", async () => {
    const { provenance, record } = await open();
    const said = JSON.parse(readFileSync(join(FIXTURE, "said.json"), "utf8"));
    assert.equal((await provenance.artifacts()).length, said.length);
    // That version drew the child's file as its own input, and did not follow a child's answer.
    const corrected: Record<string, string[]> = { "child.txt": ["raw.txt"], "answer.txt": ["own.txt"] };
    // It also replayed the parent on the child's recorded output, and so said "identical" when own.txt had changed.
    const [parent, child] = ["36b30bfd-3ac9-4b36-9b33-2a714b9205d3", "cc56823f-5f24-48a7-9222-ac92edd20618"];
    const withChild = (ids: string[]) => ids.flatMap((id) => (id === parent ? [parent, child] : id));
    for (const before of said) {
      const { path, sha256, code, inputs } = await record(before.path);
      const { cells, otherCells } = await provenance.plan(path);
      const ids = (list: { cellId: string }[]) => list.map(({ cellId }) => cellId);
      if (corrected[path])
        assert.deepEqual(
          inputs.map((input) => input.path),
          corrected[path],
        );
      assert.deepEqual(
        {
          path,
          sha256,
          code,
          inputs: corrected[path] ? before.inputs : inputs,
          cells: ids(cells),
          otherCells: ids(otherCells),
        },
        { ...before, cells: withChild(before.cells), otherCells: withChild(before.otherCells) },
      );
    }
  });

  it("leaves unknown what was not observed, and follows the rest all the way", async () => {
    const { inState, write, provenance, run } = await open();
    assert.deepEqual(
      [await inState("unknown"), await inState("stale"), await inState("edited")],
      [["after-shell", "globbed", "listed", "looked", "mine", "parts", "shell"], [], []],
    );
    write("word.txt", "other");
    assert.ok((await inState("unknown")).includes("module"));

    await run("open('new.txt', 'w').write(open('figure.txt').read())", { sessionKey: "today" });
    write("raw.txt", "corrected");
    const made = ["after-shell", "child", "clean", "figure", "new", "opaque", "parent", "restored", "shell"];
    assert.deepEqual(await inState("stale"), made);
    assert.deepEqual((await provenance.dependents("raw.txt")).map(({ path }) => path.replace(".txt", "")).sort(), made);
    const { nodes } = await provenance.lineage("child.txt");
    assert.deepEqual(
      nodes.map((node) => (node.type === "file" ? node.path : "cell")),
      ["raw.txt", "cell", "cell", "child.txt"],
    );
  });
});
