import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ArtifactSummary } from "../../src/protocol/artifact";
import { Project } from "../cli/process";
import { cell } from "../support/model-server";

describe("the provenance commands", () => {
  let project: Project;
  before(async () => {
    const write = (text: string) => cell(`open('out.txt', 'w').write(open('in.txt').read() + '${text}')`);
    project = await Project.create({
      files: { "in.txt": "a", "requirements.txt": "mine" },
      script: [write("1"), write("2"), "done"],
    });
    await project.json("run", "--env", "plain", "--approval", "auto", "Write it.");
  });
  after(() => project.server.close());

  it("lists artifacts, and shows where one came from", async () => {
    assert.match((await project.assay("artifacts")).stdout, /out\.txt +2 +2 +observed +\w{8} +current/);
    assert.match(
      (await project.assay("provenance", "out.txt")).stdout,
      /Environment +plain: python.*recorded[^]*Inputs +in\.txt/,
    );
    assert.equal((await project.json("provenance", "out.txt", "--at", "1")).version, 1);
    const unknown = await project.assay("provenance", "requirements.txt");
    assert.deepEqual([unknown.exitCode, /no record of requirements\.txt/.test(unknown.stderr)], [1, true]);
    assert.deepEqual(await project.json("artifacts", "--free"), { versions: 1, bytes: 2 });
  });

  it("exports a notebook and a record, from which another installation reproduces the file", async () => {
    await project.json(
      "provenance",
      "out.txt",
      "--notebook",
      "out.ipynb",
      "--record",
      "out.assay.json",
      "--with-inputs",
    );
    const read = (path: string) => readFileSync(join(project.workspace, path), "utf8");
    assert.deepEqual([JSON.parse(read("out.ipynb")).nbformat, read("requirements.txt")], [4, "mine"]);
    assert.match(read("out.requirements.txt"), /^# Python 3/);
    const other = await Project.create({ files: { "out.assay.json": read("out.assay.json") } });
    assert.equal(
      (await other.json("reproduce", "--approval", "auto", "out.assay.json", "--env", "plain")).verdict,
      "identical",
    );
    await other.server.close();
  });

  it("says what a record holds", async () => {
    const { stderr } = await project.assay("provenance", "out.txt", "--record", "bare.json", "--with-history");
    assert.match(stderr, /It holds:\n[^]*1 other cell[^]*The name and hash of the input in\.txt, without its content/);
  });

  it("saves no script under the ending of another language", async () => {
    const { exitCode, stderr } = await project.assay("provenance", "out.txt", "--script", "out.R");
    assert.match(stderr, /This export is a Python script, and would not run as out\.R\.[^]*Name it out\.py/);
    assert.deepEqual([exitCode, existsSync(join(project.workspace, "out.R"))], [2, false]);
  });

  it("exits 0 only for identical", async () => {
    assert.equal((await project.json("reproduce", "out.txt")).verdict, "identical");
    writeFileSync(join(project.workspace, "in.txt"), "b");
    const { exitCode, stdout } = await project.assay("reproduce", "out.txt");
    assert.deepEqual([exitCode, /^different: out\.txt[^]*The input in\.txt has changed/.test(stdout)], [1, true]);
    assert.equal((await project.json("artifacts", "--stale")).length, 1);
  });
});

describe("states on the command line", () => {
  let project: Project;
  before(async () => {
    const copy = (from: string, to: string) => cell(`open('${to}', 'w').write(open('${from}').read() + '${to}')`);
    const made = [copy("raw", "clean"), copy("clean", "figure"), copy("other", "edited"), copy("other", "gone")];
    project = await Project.create({
      files: { raw: "1", other: "2", given: "3" },
      script: [...made, copy("other", "fine"), cell("host.save_artifact('given')"), "done"],
    });
    await project.json("run", "--env", "plain", "--approval", "auto", "Write them.");
    for (const name of ["raw", "edited"]) writeFileSync(join(project.workspace, name), "changed");
    rmSync(join(project.workspace, "gone"));
  });
  after(() => project.server.close());

  const states = (artifacts: ArtifactSummary[]) => artifacts.map(({ path, state }) => `${path} ${state}`);

  it("are the same in the table, in JSON and in a record, with the path to the cause", async () => {
    const expected = ["clean stale", "edited edited", "figure stale", "fine current", "given unknown", "gone missing"];
    assert.deepEqual(states(await project.json("artifacts")), expected);
    const { stdout } = await project.assay("artifacts");
    for (const pair of expected) assert.match(stdout, new RegExp(`^${pair.replace(" ", " .*  ")}\\b`, "m"));
    assert.match(stdout, /unknown: No cell is known to have written/);
    assert.match(
      (await project.assay("provenance", "figure")).stdout,
      /State +stale\nWhy +raw changed → clean → figure\n/,
    );
  });

  it("are given for all that was made from a raw file", async () => {
    assert.deepEqual(states((await project.json("provenance", "raw")).dependents), ["clean stale", "figure stale"]);
    const { exitCode, stdout } = await project.assay("provenance", "raw");
    assert.equal(exitCode, 0);
    assert.match(
      stdout,
      /Made from it +clean +stale: raw changed → clean\n +figure +stale: raw changed → clean → figure/,
    );
  });
});
