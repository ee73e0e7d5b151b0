// What a model can learn of the workspace: its files, its results, and what is out of date.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { cell } from "../support/model-server";
import { cacheBreaks } from "../support/prefixes";
import { SCIENCE } from "../support/toolchain";

const CLEAN = "raw = open('raw.csv').read()\nopen('clean.csv', 'w').write(raw.upper())";
const FIGURE = "open('figure.txt', 'w').write(open('clean.csv').read())";

describe("what the model is shown of the workspace", () => {
  it("gives a new session the artifacts with their states, inputs and code, in Python and R", async () => {
    const { assay, print, workspace } = await openAssay({ files: { "raw.csv": "a\n" } });
    for (const code of [CLEAN, FIGURE, "open('other.txt', 'w').write('x')"]) await print(code);
    writeFileSync(join(workspace, "raw.csv"), "corrected\n");

    const sessionKey = "later";
    const json = async (code: string) =>
      JSON.parse(await print(`import json, pathlib\nprint(json.dumps(${code}))`, { sessionKey }));
    assert.deepEqual(
      await json("[[a['path'], a['state'], [i['path'] for i in a['inputs']]] for a in host.artifacts()]"),
      [
        ["clean.csv", "stale", ["raw.csv"]],
        ["figure.txt", "stale", ["clean.csv"]],
        ["other.txt", "current", []],
      ],
    );
    assert.deepEqual(await json("[[a['code'], *a['reasons']] for a in host.stale()]"), [
      [CLEAN, "raw.csv changed → clean.csv"],
      [FIGURE, "raw.csv changed → clean.csv → figure.txt"],
    ]);
    const record = JSON.parse(JSON.stringify(await assay.provenance.of("clean.csv")));
    assert.deepEqual(await json("[host.provenance(pathlib.Path('clean.csv')), host.provenance('raw.csv')]"), [
      record,
      null,
    ]);

    const inR = (code: string) => print(code, { sessionKey, language: "r" });
    assert.equal(
      await inR("rm(list = ls()); cat(sapply(host$stale(), `[[`, 'path'), length(host.artifacts()))"),
      "clean.csv figure.txt 3",
    );
    assert.equal(
      await inR("cat(host$provenance('figure.txt')$code, is.null(host$provenance('no')))"),
      `${FIGURE} TRUE`,
    );
    assert.match(
      (await assay.execute("host$provenance(1)", { sessionKey, language: "r" })).error!.message,
      /cannot use these arguments/,
    );
  });

  it("replays and exports an R cell that asked for them", async () => {
    const { assay, print, workspace } = await openAssay({ files: { "raw.csv": "a\n" } });
    await print(CLEAN);
    await print("writeLines(c(host$artifacts()[[1]]$code, length(host.stale())), 'list.txt')", { language: "r" });
    assert.equal((await assay.provenance.reproduce("list.txt")).verdict, "identical");

    const folder = temporaryFolder({
      "export.R": (await assay.provenance.export({ path: "list.txt" }, "script")).text,
    });
    await promisify(execFile)(join(SCIENCE, "bin", "Rscript"), ["export.R"], { cwd: folder });
    assert.equal(readFileSync(join(folder, "list.txt"), "utf8"), readFileSync(join(workspace, "list.txt"), "utf8"));
  });

  it("tells it once, as news, which results and variables rest on changed data", async () => {
    const { assay, server, workspace } = await openAssay({
      files: { "raw.csv": "a\n1\n" },
      script: [cell(`${CLEAN}\ngone = raw; del gone; free = 1`), cell("d <- read.csv('raw.csv')", "r"), "Done."],
    });
    await assay.run("Clean it");
    assert.doesNotMatch(server.requests.at(-1)!.text, /since changed/);

    writeFileSync(join(workspace, "raw.csv"), "b\n2\n");
    server.push(cell("1"), "Done.", cell(CLEAN), cell("d <- read.csv('raw.csv')", "r"), "Done.");
    await assay.run("And now?");
    await assay.run("Redo it");
    const [news, question] = server.requests[3]!.messages.slice(-2).map(({ text }) => text);
    const ending = `${news}\n${question}`;
    assert.match(
      ending,
      /- Python variables raw: raw\.csv changed.*\n- R variables d: raw\.csv changed.*\n- Files clean\.csv: raw\.csv changed/,
    );
    assert.match(ending, /And now\?$/);
    assert.equal(server.requests[5]!.text.split("since changed").length, 2);
    assert.match(server.requests[6]!.last, /are old\.\n- R variables d: raw\.csv changed.*$/);
    assert.match(server.requests[7]!.last, /Nothing rests on changed data any more/);
    assert.deepEqual(cacheBreaks(server.requests), []);

    writeFileSync(join(workspace, "raw.csv"), "c\n3\n");
    server.script([cell("1"), "Done."]);
    await assay.run("In a new session", { sessionKey: "later" });
    assert.doesNotMatch(server.requests[0]!.system, /since changed/);
    assert.match(server.requests[0]!.text, /are old\.\n- Files clean\.csv: raw\.csv changed[^]*In a new session$/);
    assert.deepEqual(cacheBreaks(server.requests), []);
  });

  it("names the documents and the modules in the prompt", async () => {
    const names = [
      "README.txt",
      "paper/main.tex",
      "src/clean.py",
      "src/__init__.py",
      "R/model.R",
      "node_modules/x/README.md",
    ];
    const { assay, server } = await openAssay({
      files: Object.fromEntries(names.map((name) => [name, ""])),
      script: ["Hi."],
    });
    await assay.run("Hello");
    const section = server.requests[0]!.system.split("# Documents and modules\n")[1]!;
    assert.deepEqual(section.match(/^\S+$/gm), ["README.txt", "paper/main.tex", "R/model.R", "src/clean.py"]);
  });
});
