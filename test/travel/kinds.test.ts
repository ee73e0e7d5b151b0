// Each kind of work, saved by one installation and taken up by another.
import assert from "node:assert/strict";
import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { children, openProject } from "../provenance/project";
import { copy, load, save } from "../refresh/project";
import type { Setup } from "../support/assay";
import { needs } from "../support/needs";

type Project = Awaited<ReturnType<typeof openProject>>;
const RECORD = ".assay/provenance";

async function pull(from: Project, to: Project) {
  await from.provenance.save();
  rmSync(join(to.workspace, RECORD), { recursive: true, force: true });
  cpSync(from.workspace, to.workspace, { recursive: true, filter: (path) => !path.endsWith(".env") });
  return to;
}

const cloneOf = async (origin: Project, setup?: Setup) => pull(origin, await openProject(setup));

const statesOf = async ({ provenance }: Project) =>
  Object.fromEntries((await provenance.artifacts()).map(({ path, state }) => [path, state]));

const recordOf = ({ workspace, read }: Project) =>
  readdirSync(join(workspace, RECORD))
    .map((name) => read(`${RECORD}/${name}`))
    .join("");

async function holds({ provenance }: Project) {
  const verification = await provenance.verify();
  assert.ok(verification.holds, JSON.stringify(verification));
  return verification;
}

describe("work that travels", () => {
  it("keeps its order when a later pull brings an earlier cell, and follows a file that was cleared away", async () => {
    const origin = await openProject({ files: { raw: "1" } });
    await origin.runAll(`x = ${load("raw")}`, "early = x + 'e'", "x = x + 'later'", save("tmp", "x"));
    await origin.runAll(copy("tmp", "a"), "import os\nos.remove('tmp')");
    const clone = await cloneOf(origin);
    assert.deepEqual(await statesOf(clone), await statesOf(origin));
    await origin.run(save("b", "early"));
    await holds(await pull(origin, clone));
    clone.write("raw", "2");
    await clone.provenance.refresh();
    assert.deepEqual([clone.read("a"), clone.read("b")], ["2later", "2e"]);
    await pull(clone, origin);
    const { a, b } = await statesOf(origin);
    assert.deepEqual([a, b, (await origin.provenance.save()).written], ["current", "current", []]);
    await holds(origin);
  });

  it("leads through restored variables, and from Python to R", async () => {
    needs("R");
    const origin = await openProject({ files: { raw: "1" } });
    await origin.runAll(`x = ${load("raw")}`, "aside = 'not needed'");
    await origin.assay.kernels.restart();
    await origin.assay.kernels.restore();
    await origin.run(save("a", "x + '\\n'"));
    await origin.run("writeLines(paste(readLines('a'), runif(1)), 'b')", { language: "r" });
    const clone = await cloneOf(origin);
    assert.doesNotMatch(recordOf(clone), /not needed/);
    assert.deepEqual(await statesOf(clone), await statesOf(origin));
    assert.equal((await holds(clone)).cellsRun, 3);
    clone.write("raw", "2");
    await clone.provenance.refresh();
    assert.equal(clone.read("b"), origin.read("b").replace("1", "2"));
  });

  it("leaves out what a model and a child answered, unless asked", async () => {
    const origin = await openProject({
      files: { raw: "Zed" },
      script: children({ shout: `${save("child", "x.upper()")}\nhost.submit_output(x + ' submitted', ['read ' + x])` }),
    });
    await origin.run(`x = ${load("raw")}`);
    await origin.run(`r = host.delegate('shout', share=['x'])\n${copy("child", "parent", " + r['output']")}`);
    await origin.run(save("asked", "llm_query('who is ' + x)"));
    assert.match((await origin.provenance.save()).warnings.join(), /2 cells got answers/);
    const clone = await cloneOf(origin);
    assert.doesNotMatch(recordOf(clone), /Zed/);
    assert.deepEqual(await statesOf(clone), await statesOf(origin));
    await clone.identical("parent");
    assert.match((await clone.provenance.reproduce("asked")).error ?? "", /leaves out the answer/);
    clone.write("raw", "Amy");
    const { needs: lacks } = await clone.provenance.refresh();
    assert.deepEqual(
      [clone.read("parent"), clone.read("asked"), lacks.modelCalls],
      ["AMYAmy submitted", origin.read("asked"), 1],
    );

    await origin.provenance.save({ answers: true });
    await holds(await cloneOf(origin));
  });

  it("holds no secret and no finding's example, and warns of code that looks like a secret", async () => {
    const files = { ".env": "DB_PASSWORD=tr0ub4dor-horse\nSITE=north", "t.csv": "id,v\n02013,1\n02014,2\n" };
    const origin = await openProject({ files });
    await origin.run(`import os\n${save("a", "os.environ['SITE']")}`);
    await origin.run(`pw = 'tr0ub4dor-horse'\napi_key = 'abcd1234efgh'\n${save("b", "'b'")}`);
    const { findings } = await origin.run("import pandas as pd\npd.read_csv('t.csv').to_csv('c')");
    assert.match(findings[0].message, /02013/);
    const { warnings } = await origin.provenance.save();
    assert.match(warnings.join("\n"), /Line 1 .* held a secret[^]*Line 2 .* looks like a secret/);
    assert.doesNotMatch(recordOf(origin), /tr0ub4dor|north|\b02013\b/);
    assert.match(recordOf(origin), /"name":"SITE","keyId":"withheld".*"sha256":null/);
    const clone = await cloneOf(origin, { files: { ".env": "SITE=north" } });
    assert.deepEqual(await statesOf(clone), { a: "unknown", b: "current", c: "current" });
    assert.equal((await clone.record("c")).findings[0].kind, "misread");
  });

  it("asks the SDK's approver once for the same code, and again when the code has changed", async () => {
    const origin = await openProject({ files: { raw: "1" } });
    await origin.run(copy("raw", "a"));
    const asked: unknown[] = [];
    const clone = await cloneOf(origin, {
      approval: "ask",
      approver: async ({ name, arguments: { cells } }) => {
        asked.push([name, (cells as { code: string }[])[0].code]);
        return { decision: asked.length === 1 ? "once" : "deny" };
      },
    });
    await holds(clone);
    await holds(clone);
    const path = `${RECORD}/${readdirSync(join(clone.workspace, RECORD))[0]}`;
    clone.write(path, clone.read(path).replace(".read()", ".read() * 1"));
    await assert.rejects(clone.provenance.verify(), { code: "usage.unapproved-record" });
    assert.deepEqual(asked, [
      ["run_record", copy("raw", "a")],
      ["run_record", copy("raw", "a", " * 1")],
    ]);
  });

  it("can be read from the record of one artifact", async () => {
    const origin = await openProject({ files: { raw: "1" } });
    await origin.runAll(`x = ${load("raw")}`, save("a", "x"), copy("a", "b", " + '!'"));
    const record = `\ufeff${(await origin.provenance.exportRecord("b")).replaceAll("\n", "\r\n")}`;
    const reader = await openProject({ files: { "b.assay.json": record, raw: "1", a: "1", b: "1!" } });
    assert.deepEqual(
      [(await reader.record("b.assay.json")).path, await statesOf(reader)],
      ["b", { a: "current", b: "current" }],
    );
    assert.match((await reader.provenance.export({ path: "b.assay.json" }, "script")).text, /x = open/);
    await holds(reader);
    reader.write("raw", "2");
    await reader.provenance.refresh({ paths: ["b.assay.json"] });
    assert.equal(reader.read("b"), "2!");
  });

  it("is rebuilt from its original inputs without the files that have arrived since", async () => {
    const project = await openProject({ files: { "data/1.txt": "one" } });
    await project.run(
      `import glob\n${save("all", "''.join(open(p).read() for p in sorted(glob.glob('data/*.txt')))")}`,
    );
    await project.run(save("data/1.txt", "'changed'"));
    project.write("data/2.txt", "two");
    assert.equal((await project.provenance.reproduce("all")).verdict, "different");
    assert.equal((await project.provenance.reproduce("all", { originalInputs: true })).verdict, "identical");
  });
});
