// Has a release do varied work, and keeps what it stored and said:
// node scripts/run.mjs --import=tsx test/releases/record-work.ts CHECKOUT, where CHECKOUT holds that release, built.
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { connect } from "../../src/core/store/database/driver";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer } from "../support/model-server";
import { REPOSITORY } from "../support/toolchain";

const checkout = resolve(process.argv[2]!);
const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
const fixture = join(REPOSITORY, "test", "fixtures", `work-${version}`);
if (existsSync(fixture)) throw new Error(`${fixture} exists. What a release stored is never recorded again.`);

const load = (path: string) => `open('${path}').read()`;
const save = (path: string, value: string) => `open('${path}', 'w').write(str(${value}))`;
const home = (process.env.ASSAY_HOME = temporaryFolder());
const workspace = temporaryFolder({
  ...{ "raw.txt": "raw", "mine.txt": "mine", "edit.txt": "e", "own.txt": "own", "parts/a.txt": "a", "a.dat": "a" },
  "helper.py": "WORD = open('word.txt').read()\n",
  "word.txt": "word",
});
const server = await ModelServer.start();
server.script([cell(save("child.txt", "text")), "Done.", cell(`host.submit_output(${load("own.txt")})`)]);
const config = join(temporaryFolder(), "config.json");
writeFileSync(config, JSON.stringify(server.config));

const { Assay } = await import(pathToFileURL(join(checkout, "dist", "sdk.js")).href);
const assay = await Assay.fromConfig(config, { workspace, env: "/usr/bin/python3", approval: "auto" });
const run = (code: string, sessionKey?: string) => assay.execute(code, { sessionKey });
await run("import glob, os, pathlib, subprocess");
await run(`raw = ${load("raw.txt")}\n${save("clean.txt", "raw.upper()")}`);
await run(save("figure.txt", load("clean.txt")), "other");
await run(
  `text = ${load("raw.txt")}\nhost.delegate('Write', share=['text'])\n${save("parent.txt", load("child.txt"))}`,
);
await run(save("answer.txt", "host.delegate('Submit')['output']"));
await run("kept = [raw]\n1 / 0\nkept = []");
await run(save("plain.txt", "1"));
await run(`e = ${load("edit.txt")}\n${save("edit.txt", "e * 2")}`);
for (const line of "123") await run(`with open('log.txt', 'a') as log: log.write('${line}')`);
await run(save("parts.txt", "os.listdir('parts')"));
await run(save("globbed.txt", "glob.glob('*.dat')"));
await run(save("listed.txt", "sorted(map(str, pathlib.Path().iterdir()))"));
await run(save("looked.txt", "os.path.exists('later.txt')"));
await run("subprocess.run('cat raw.txt > shell.txt', shell=True)");
await run(save("after-shell.txt", load("shell.txt")));
await assay.provenance.undo((await run(save("mine.txt", "'lost'"))).cellId);
await assay.kernels.checkpoint();
await assay.kernels.restore();
await run(save("restored.txt", "kept"));
await run("from helper import WORD", "modules");
await run(save("module.txt", "WORD"), "modules");
await run(`exec("z = open('raw.txt').read()")`, "opaque");
await run(save("opaque.txt", "z"), "opaque");

const said = [];
for (const { path } of await assay.provenance.artifacts()) {
  const { sha256, code, inputs } = await assay.provenance.of(path);
  const { cells, otherCells } = await assay.provenance.plan(path);
  const ids = (list: { cellId: string }[]) => list.map(({ cellId }) => cellId);
  said.push({ path, sha256, code, inputs, cells: ids(cells), otherCells: ids(otherCells) });
}
await assay.close();
await server.close();

const data = join(
  home,
  "workspaces",
  readdirSync(join(home, "workspaces")).find((name) => name !== "lock")!,
);
// Where it was recorded is no part of the format.
const db = connect(join(data, "assay.db"), 0);
db.exec(`UPDATE generations SET placement = json_set(placement, '$.host', 'recorder'); DELETE FROM checkpoints`);
db.exec("UPDATE hosts SET machine = 'recorder'; VACUUM");
db.close();
rmSync(join(data, "checkpoints"), { recursive: true });
cpSync(data, join(fixture, "data"), { recursive: true });
cpSync(workspace, join(fixture, "workspace"), { recursive: true, filter: (path) => !path.endsWith("__pycache__") });
writeFileSync(join(fixture, "said.json"), `${JSON.stringify(said, null, 1)}\n`);
