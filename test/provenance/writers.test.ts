import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../support/folders";
import { needs } from "../support/needs";
import { eventually } from "../support/waiting";
import { children, meet, openProject, sha256 } from "./project";

type Project = Awaited<ReturnType<typeof openProject>>;
type Language = "python" | "r";

const WRITES: Record<Language, (text: string) => string> = {
  python: (text) => `with open("result.csv", "w") as out: out.write("${text}")`,
  r: (text) => `cat("${text}", file = "result.csv")`,
};

/** Starts a cell that writes, and then waits. Gives the function that lets it end. */
async function writeAndWait({ run }: Project, language: Language, text: string, code = WRITES[language](text)) {
  const [wrote, go] = ["wrote", "go"].map((name) => join(temporaryFolder(), name)) as [string, string];
  const wait = `file.create(${JSON.stringify(wrote)})\nwhile (!file.exists(${JSON.stringify(go)})) Sys.sleep(0.01)`;
  const running = run(`${code}\n${language === "r" ? wait : meet(wrote, go)}`, { sessionKey: text, language });
  await Promise.race([running, eventually(() => existsSync(wrote), "the cell's write")]);
  return () => {
    writeFileSync(go, "");
    return running;
  };
}

/** No version claims more than it can know, and the file's own state says so. */
async function assertHonest({ provenance, record }: Project) {
  const versions = await provenance.versions("result.csv");
  for (const { version, attribution, sha256: found, sessionKey } of versions) {
    assert.ok(attribution === "ambiguous" || found === sha256(sessionKey!), `version ${version} is ${attribution}`);
  }
  const { state, attribution, sessionKey, sha256: found } = await record("result.csv");
  assert.ok(attribution === "ambiguous" ? state === "unknown" : found === sha256(sessionKey!));
}

describe("cells that write one file at the same time", () => {
  it("never gives one session's bytes to another's code, whichever ends first", async () => {
    const project = await openProject();
    for (const order of [
      [0, 1],
      [1, 0],
    ]) {
      const ends = [await writeAndWait(project, "python", "a"), await writeAndWait(project, "python", "b")];
      for (const index of order) assert.match((await ends[index]!()).note ?? "", /wrote result\.csv too/);
      await assertHonest(project);
    }

    const end = await writeAndWait(project, "python", "a", "import os; os.system('echo a > result.csv')");
    await project.run(WRITES.python("b"), { sessionKey: "b" });
    await end();
    await assertHonest(project);
  });

  it("does not give a cell what another program wrote over its file, but does give it its own later changes", async () => {
    const project = await openProject();
    const end = await writeAndWait(project, "python", "a");
    project.write("result.csv", "from elsewhere");
    assert.equal((await end()).artifacts[0]?.attribution, "ambiguous");

    const own = [
      "f = open('result.csv', 'a')\nf.write('b')\nf.close()",
      "import os; os.system('echo b >> result.csv')",
    ];
    for (const code of own) {
      assert.equal((await project.run(`${WRITES.python("a")}\n${code}`)).artifacts[0]?.attribution, "observed");
    }
  });

  it("is sure of a cell that begins to write after the other has ended", async () => {
    const project = await openProject();
    const [here, go] = ["here", "go"].map((name) => join(temporaryFolder(), name)) as [string, string];
    const later = project.run(`${meet(here, go)}\n${WRITES.python("b")}`, { sessionKey: "b" });
    await eventually(() => existsSync(here));
    const first = await project.run(WRITES.python("a"), { sessionKey: "a" });
    writeFileSync(go, "");
    for (const { artifacts, note } of [first, await later]) {
      assert.deepEqual([artifacts[0]?.attribution, note], ["observed", null]);
    }
  });

  it("does the same where R writes over Python, or over R", async () => {
    needs("R");
    const project = await openProject();
    for (const [language, rEndsFirst] of [
      ["python", true],
      ["python", false],
      ["r", true],
      ["r", false],
    ] as const) {
      const ends = [await writeAndWait(project, language, "a"), await writeAndWait(project, "r", "b")];
      for (const end of rEndsFirst ? ends.reverse() : ends) await end();
      await assertHonest(project);
    }
  });

  it("corrects the version of a cell in another Assay on the same folder", async () => {
    const first = await openProject();
    const second = await openProject({ workspace: first.workspace });
    const ends = [await writeAndWait(first, "python", "a"), await writeAndWait(second, "python", "b")];
    for (const end of ends) await end();
    await assertHonest(first);
  });

  it("tells the parent of eight children, and leaves it the file that they only read", async () => {
    const names = [..."01234567"].map((digit) => `task-${digit}`);
    const code = (name: string) => `import os\nos.system('sort data.csv')\n${WRITES.python(name)}`;
    const { run, record, provenance } = await openProject({
      script: children(Object.fromEntries(names.map((name) => [name, code(name)]))),
    });
    const parent = await run(
      `with open('data.csv', 'w') as out: out.write('1')\nhost.delegate(${JSON.stringify(names)})`,
    );
    assert.match(parent.note ?? "", /Several children wrote the same file.*result\.csv \(child 1, /);
    assert.deepEqual(
      parent.artifacts.map(({ path, attribution }) => [path, attribution]),
      [["data.csv", "observed"]],
    );
    const versions = await provenance.versions("result.csv");
    assert.ok(versions.length >= names.length);
    for (const { version } of versions) {
      const { attribution, code, sha256: found } = await record("result.csv", version);
      assert.ok(attribution === "ambiguous" || found === sha256(/task-\d/.exec(code!)![0]));
    }
  });
});
