import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readInstructions } from "../../src/core/tools/files/instructions";
import { Skills } from "../../src/core/tools/skills/skills";
import { temporaryFolder } from "../support/folders";
import { call, recordingLog, setVariables } from "./calling";

type Files = Record<string, string | Buffer>;

const skill = (name: string, description = `About ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\nDo ${name}.\n`;

describe("skills", () => {
  function skillsIn(files: Files, homeFiles: Files = {}) {
    const [workspace, home, log] = [temporaryFolder(files), temporaryFolder(homeFiles), recordingLog()];
    setVariables({ HOME: home, USERPROFILE: home, ASSAY_HOME: join(home, "assay") });
    return { skills: new Skills({ workspace, log }), workspace, warnings: log.warnings };
  }

  it("come from the workspace and the home folder, and the workspace's win", async () => {
    const { skills } = skillsIn(
      { ".agents/skills/qc/SKILL.md": skill("qc", "Ours."), "skills/plot/SKILL.md": skill("plot"), "skills/a.md": "" },
      { "assay/skills/qc/SKILL.md": skill("qc", "Mine."), ".claude/skills/fit/SKILL.md": skill("fit") },
    );
    assert.deepEqual(await skills.list(), [
      { name: "fit", description: "About fit." },
      { name: "plot", description: "About plot." },
      { name: "qc", description: "Ours." },
    ]);
    assert.equal((await call(skills.tool, { name: "fit" })).text, "Do fit.");
    await assert.rejects(skills.load("../qc"), /no skill called.*fit, plot, qc/);
  });

  const spellings = {
    "a byte order mark and CRLF": `\ufeff${skill("qc", "'Use when: a, b'").replaceAll("\n", "\r\n")}`,
    "UTF-16": Buffer.from(`\ufeff${skill("qc", '"Use when: a, b"')}`, "utf16le"),
    "no-break spaces": "---\nname:\u00a0qc\ndescription:\u00a0Use when: a, b\n---\nDo qc.",
    "an unquoted colon": skill("qc", "Use when: a, b"),
    "a folded description": skill("qc", ">\n  Use when:\n  a, b\nmetadata:\n  version: 1"),
    "a description over two lines": skill("qc", "Use when:\n  a, b"),
    "no name, and blank lines in front": "\n\n--- \ndescription: Use when: a, b\n---\nDo qc.",
  };
  for (const [name, content] of Object.entries(spellings)) {
    it(`are read with ${name}`, async () => {
      const { skills } = skillsIn({ "skills/qc/SKILL.md": content });
      assert.deepEqual(await skills.list(), [{ name: "qc", description: "Use when: a, b" }]);
      assert.equal(await skills.load("qc"), "Do qc.");
    });
  }

  it("are left out when broken, with one warning each, until they are mended", async () => {
    const { skills, workspace, warnings } = skillsIn({
      "skills/a/SKILL.md": "# No front matter",
      "skills/b/SKILL.md": "---\nname: b\n---\n",
      "skills/c/SKILL.md": "---\nname: [c\ndescription: x\n---\n",
      "skills/d/SKILL.md": "\0\0\0",
    });
    assert.deepEqual(await skills.list(), []);
    writeFileSync(join(workspace, "skills/a/SKILL.md"), skill("a"));
    assert.equal((await skills.list()).length, 1);
    await assert.rejects(skills.load("b"), /left out.*"description"/);
    assert.equal(warnings.length, 4);
    [/two lines of ---/, /"description"/, /not valid YAML/, /not text/].forEach((why, i) =>
      assert.match(warnings[i], why),
    );
  });

  it("lend their own files, and no others", async () => {
    const { skills, workspace } = skillsIn(
      { "private.md": skill("leak") },
      { "assay/skills/qc/SKILL.md": skill("qc"), "assay/skills/qc/notes/a.md": "More.", "assay/skills/b.md": "" },
    );
    mkdirSync(join(workspace, "skills/leak"), { recursive: true });
    symlinkSync(join(workspace, "private.md"), join(workspace, "skills/leak/SKILL.md"));
    assert.match(await skills.load("qc"), /its files: notes\/a\.md\]$/);
    assert.equal((await call(skills.tool, { name: "qc", file: "notes/a.md" })).text, "More.");
    await assert.rejects(call(skills.tool, { name: "qc", file: "../b.md" }), /not a file of the skill/);
    await assert.rejects(skills.load("leak"), /link to a file of another name/);
  });
});

describe("AGENTS.md", () => {
  const read = (content: string | Buffer) => readInstructions(temporaryFolder({ "AGENTS.md": content }));

  it("is empty when there is none, and the same in any Unicode encoding", async () => {
    assert.equal(await readInstructions(temporaryFolder()), "");
    for (const content of ["°C\nonly\n", "\ufeff°C\r\nonly", Buffer.from("\ufeff°C\nonly", "utf16le")]) {
      assert.equal(await read(content), "°C\nonly");
    }
    assert.match(await read(Buffer.from("°C\nonly", "latin1")), /^\ufffdC\nonly\n.*not UTF-8.*save it as UTF-8/);
  });

  it("is cut at its limit, and says so", async () => {
    assert.match(await read("x".repeat(1_000_000)), /^x{32000}\n\[AGENTS\.md goes on/);
  });

  it("follows a link only inside the workspace", async () => {
    const [own, other] = [temporaryFolder({ "NOTES.md": "Shared." }), temporaryFolder()];
    for (const workspace of [own, other]) symlinkSync(join(own, "NOTES.md"), join(workspace, "AGENTS.md"));
    assert.equal(await readInstructions(own), "Shared.");
    assert.match(await readInstructions(other), /^\[AGENTS\.md was not read.*outside the workspace/);
  });
});
