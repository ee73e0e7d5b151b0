import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { PLAIN } from "../cli/process";
import { copy, load, save } from "../refresh/project";
import { describeNeeding, needs } from "../support/needs";
import { closeRepositories, Repository } from "./repository";

const AUTO = ["--approval", "auto"];
const PAPER = "![](b.txt)\n\nThe density p-value was 0.0641.\n";

describeNeeding(["git"], "a project's record in git", () => {
  let origin: Repository;
  after(closeRepositories);
  before(async () => {
    origin = await Repository.create({ raw: "0.0641 patient-Zed", "paper.md": PAPER });
    await origin.run([
      "unrelated = 'typed in passing'",
      `import random\nrow = ${load("raw")}\nprint(row)\np = float(row.split()[0])`,
      save("a.txt", "str(p) + str(random.random())"),
      copy("a.txt", "b.txt", ".upper()"),
      "print('density p-value:', p)\nprint('unquoted:', p * 7777)",
    ]);
    await origin.publish();
  });

  it("holds code and hashes, with no data, no other cell and nothing of the machine, and is the same when saved again", async () => {
    assert.match(origin.record, /random\.random\(\)/);
    const { workspace, home } = origin.project;
    for (const text of ["Zed", "typed in passing", "498.5", "Go.", workspace, home, PLAIN.root, `"${hostname()}"`])
      assert.ok(!origin.record.includes(text), text);
    assert.match(
      (await origin.assay("provenance", "--save")).stdout,
      /2 artifacts, with the code of 4 cells: nothing changed/,
    );
    const clone = await origin.clone();
    assert.deepEqual((await clone.publish()).written, []);
  });

  it("gives a clone the states, the numbers, exports and Verify, which runs each cell once", async () => {
    const clone = await origin.clone();
    assert.deepEqual(await clone.states(), { "a.txt": "current", "b.txt": "current" });
    assert.match((await clone.json("check"))[0].status, /computed/);
    await clone.json("provenance", "b.txt", "--script", "again.py");
    assert.match(clone.read("again.py"), /row = open/);
    const { holds, cellsRun, files } = await clone.json("verify", ...AUTO);
    assert.deepEqual([holds, cellsRun, files.length], [true, 3, 2]);

    clone.write("b.txt", "edited");
    const edited = await clone.assay("verify", ...AUTO);
    assert.equal(edited.exitCode, 1);
    assert.match(edited.stdout, /^identical +a\.txt\ndifferent +b\.txt\n +The file on disk is not the recorded one/);
    rmSync(clone.path("b.txt"));
    assert.equal((await clone.assay("verify", "b.txt", ...AUTO)).exitCode, 1);
    clone.git("rm", "--cached", "b.txt");
    clone.write(".gitignore", "b.txt");
    assert.equal((await clone.json("verify", ...AUTO)).files.length, 2);
  });

  it("runs none of its code until the user has seen it and agreed, whatever the config's default", async () => {
    const clone = await origin.clone();
    clone.project.configure({ agents: { defaults: { approval: "auto" } } });
    clone.write("raw", "0.0262");
    for (const command of [["verify"], ["refresh"], ["reproduce", "b.txt"]]) {
      const { exitCode, all = "", stdout, stderr } = await clone.assay(...command);
      assert.notEqual(exitCode, 0);
      assert.match(all + stdout + stderr, /you have not agreed/);
    }
    needs("POSIX");
    for (const answer of ["n", "y"]) {
      const asking = clone.project.start(["refresh"], { terminal: true });
      await asking.sees(/│ row = open[^]*\[y\/N\]/);
      asking.process.stdin.write(`${answer}\n`);
      await asking.process;
      assert.equal(clone.read("b.txt").startsWith("0.0262"), answer === "y");
    }
    assert.equal((await clone.json("reproduce", "b.txt")).verdict, "identical");
  });

  it("carries a refresh to other clones, which can still rebuild what was submitted", async () => {
    const [first, second] = [await origin.clone(), await origin.clone()];
    await second.states();
    first.write("raw", "0.0262");
    assert.deepEqual(await first.states(), { "a.txt": "stale", "b.txt": "stale" });
    const { numbers } = await first.json("refresh", ...AUTO);
    assert.deepEqual(numbers[0].printed, { before: "0.0641", after: "0.0262" });
    await first.publish();
    const [, removed] = /(\d+) deletion/.exec(first.git("show", "--shortstat", "--", ".assay")) ?? [];
    assert.equal(removed, undefined);

    second.git("pull", "--quiet", first.project.workspace, "main");
    assert.deepEqual(await second.states(), { "a.txt": "current", "b.txt": "current" });
    const [number] = JSON.parse((await second.assay("check", "--json")).stdout);
    assert.deepEqual([number.status, number.now], ["outdated", "0.0262"]);
    assert.equal((await second.json("verify", ...AUTO)).holds, true);
    const submitted = ["reproduce", "b.txt", "--at", "1", ...AUTO];
    assert.equal((await second.assay(...submitted)).exitCode, 1);
    rmSync(second.path(".git"), { recursive: true });
    assert.match(
      (await second.assay(...submitted, "--original-inputs")).stdout,
      /neither Assay nor git has the original of raw/,
    );
    assert.equal((await first.json(...submitted, "--original-inputs")).verdict, "identical");
  });

  it("merges two branches that each add a result, and follows a change of branch", async () => {
    const author = await origin.clone();
    for (const name of ["left", "right"]) {
      author.git("checkout", "--quiet", "-b", name, "main");
      await author.run([copy("b.txt", name)]);
      assert.deepEqual((await author.publish()).artifacts, ["a.txt", "b.txt", name]);
    }
    const clone = await author.clone();
    assert.deepEqual(Object.keys(await clone.states()), ["a.txt", "b.txt", "right"]);
    clone.git("checkout", "--quiet", "left");
    assert.deepEqual(Object.keys(await clone.states()), ["a.txt", "b.txt", "left"]);
    clone.git("merge", "--quiet", "--no-edit", "right");
    const { holds, files, cellsRun } = await clone.json("verify", ...AUTO);
    assert.deepEqual([holds, files.length, cellsRun], [true, 4, 5]);
  });

  it("reads its files as git and editors leave them, and names one that it cannot read", async () => {
    const clone = await origin.clone();
    for (const path of clone.recordFiles()) clone.write(path, `\ufeff${clone.read(path).replaceAll("\n", "\r\n")}`);
    assert.deepEqual(await clone.states(), { "a.txt": "current", "b.txt": "current" });
    const path = clone.recordFiles("cell").find((file) => clone.read(file).includes("row = open"))!;
    const good = clone.read(path);
    for (const [text, message] of [
      [`<<<<<<< HEAD\n${good}=======\n>>>>>>> other\n`, /markers of a merge conflict/],
      [good.slice(0, 200), /is damaged/],
      [good.replace('"formatVersion": 1', '"formatVersion": 9'), /a later Assay/],
      [good.replace('"path":"raw"', '"path":"../raw"'), /must not lead out/],
    ] as const) {
      clone.write(path, text);
      const { exitCode, stderr } = await clone.assay("verify", ...AUTO);
      assert.equal(exitCode, 1);
      assert.ok(stderr.includes(path), stderr);
      assert.match(stderr, message);
    }
    assert.equal((await clone.assay("check")).exitCode, 1);
    rmSync(clone.path(path));
    assert.deepEqual(await clone.states(), { "a.txt": "unknown", "b.txt": "unknown" });
  });

  it("finds in git the original of a file that a cell edited in place, and the numbers of a tracked document", async () => {
    const author = await Repository.create({ data: "2", "notes.md": "The mean height was 6.283." });
    await author.publish();
    await author.run([
      `x = int(${load("data")})\n${save("data", "str(x * 10)")}`,
      "print('mean height:', round(x * 3.14159, 3))",
    ]);
    assert.match((await author.publish()).warnings[0], /A cell replaced data/);
    const clone = await author.clone();
    assert.equal((await clone.json("verify", ...AUTO)).holds, true);
    assert.equal((await clone.json("check", "notes.md"))[0].status, "computed");
  });

  it("lets a record choose no program", async () => {
    needs("POSIX");
    const clone = await origin.clone();
    const program = clone.path("tools/bin/python");
    clone.write("tools/bin/python", `#!/bin/sh\ntouch '${clone.path("ran")}'`);
    clone.git("add", "--chmod=+x", "tools");
    clone.git("checkout", "--", "tools");
    const [path] = clone.recordFiles("environment");
    const pins = { name: program, interpreter: program, launcher: "any", packages: { lacking: "1" } };
    clone.write(path, JSON.stringify({ ...JSON.parse(clone.read(path)), ...pins }));
    assert.match((await clone.assay("verify", ...AUTO)).stderr, /is not on this machine.*--build-env/);
    assert.equal(existsSync(clone.path("ran")), false);
    assert.equal((await clone.json("verify", "--env", "plain", ...AUTO)).holds, true);
  });
});
