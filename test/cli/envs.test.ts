import assert from "node:assert/strict";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { SCIENCE } from "../support/toolchain";
import { PLAIN, Project } from "./process";

/** The model writes the file that the prompt names. */
function projectThatWrites(code = (file: string) => cell(`open("${file}", "w").write("x")`)) {
  return Project.create({ script: ({ last }) => (/^\w+\.txt$/.test(last) ? code(last) : "Done.") });
}

/** Has a new session write the file. */
async function write(project: Project, file: string, ...options: string[]) {
  const { exitCode, stderr } = await project.assay("run", "--approval", "auto", "--session", file, ...options, file);
  assert.equal(exitCode, 0, stderr);
  const { environment } = await project.json("provenance", file);
  return { interpreter: environment.interpreter, stderr };
}

describe("the workspace's environment, from the command line", () => {
  it("is set by envs --use for new sessions, and outlasts one command's --env", async () => {
    const project = await projectThatWrites();
    const own = makeVenv(join(project.workspace, ".venv"));
    assert.match((await project.assay("envs", "--use", "plain")).stdout, /^Python cells .* now run on plain /);
    assert.equal((await write(project, "a.txt", "--env", ".venv")).interpreter, own.interpreter);
    const { interpreter, stderr } = await write(project, "b.txt");
    assert.equal(interpreter, PLAIN.interpreter);
    assert.doesNotMatch(stderr, /No environment is chosen/);

    const unknown = await project.assay("envs", "--use", "absent");
    assert.equal(unknown.exitCode, 2);
    assert.match(unknown.stderr, /unknown environment "absent". Known: .*plain/);
    assert.ok((await project.json("doctor")).checks[3].detail.includes(PLAIN.interpreter));
  });

  it("says when the default made none of the artifacts, with a command that puts it right", async () => {
    const project = await projectThatWrites();
    makeVenv(join(project.workspace, ".venv"));
    const elsewhere = makeVenv(join(temporaryFolder(), "my paper"));
    assert.doesNotMatch((await write(project, "a.txt", "--env", elsewhere.root)).stderr, /No environment is chosen/);

    const { stderr } = await write(project, "b.txt");
    const [, argument] = /run on \.venv .* came from my paper .* assay envs --use "(.+)"$/m.exec(stderr) ?? [];
    assert.equal(argument, elsewhere.interpreter, stderr);
    assert.doesNotMatch((await write(project, "c.txt")).stderr, /No environment is chosen/);
    assert.equal((await project.json("envs", "--use", argument)).root, elsewhere.root);
    assert.equal((await write(project, "d.txt")).interpreter, elsewhere.interpreter);
  });

  it("is chosen for R apart from Python", async () => {
    const project = await projectThatWrites((file) => cell(`writeLines("x", "${file}")`, "r"));
    await project.json("envs", "--use", "plain");
    const rscript = join(SCIENCE, ...(process.platform === "win32" ? ["Scripts", "Rscript.exe"] : ["bin", "Rscript"]));
    assert.equal((await project.json("envs", "--use", rscript)).language, "r");
    assert.ok((await write(project, "a.txt")).interpreter.startsWith(SCIENCE));
    assert.ok((await project.json("doctor")).checks[3].detail.includes(PLAIN.interpreter));
  });
});
