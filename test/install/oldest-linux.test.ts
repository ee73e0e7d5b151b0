import assert from "node:assert/strict";
import { join } from "node:path";
import { execa } from "execa";
import { CLI } from "../support/built";
import { temporaryFolder } from "../support/folders";
import { APIS } from "../support/model-server";
import { OLDEST_LINUX } from "../support/toolchain";
import { mainJob } from "./main-job";

const SYSROOT = join(OLDEST_LINUX, "x86_64-conda-linux-gnu", "sysroot");
const LIBRARIES = [join(SYSROOT, "lib64"), join(SYSROOT, "usr", "lib64"), join(OLDEST_LINUX, "lib")];

/** Node, started by that glibc's own loader. */
const NODE = [
  join(SYSROOT, "lib64", "ld-linux-x86-64.so.2"),
  ...["--inhibit-cache", "--library-path", LIBRARIES.join(":")],
  join(OLDEST_LINUX, "bin", "node"),
];

function node(args: string[], env = {}) {
  const where = { cwd: temporaryFolder(), env: { ASSAY_HOME: temporaryFolder(), ...env } };
  return execa(NODE[0], [...NODE.slice(1), ...args], { ...where, reject: false });
}

(process.platform === "linux" && process.arch === "x64" ? describe : describe.skip)("on glibc 2.28", () => {
  it("is where these tests run, and the SQLite addon does not load", async () => {
    assert.equal((await node(["-p", "process.report.getReport().header.glibcVersionRuntime"])).stdout, "2.28");
    const { stderr } = await node([CLI, "artifacts"], { ASSAY_SQLITE: "better-sqlite3" });
    assert.match(stderr, /GLIBC_2\.\d+' not found.*Unset ASSAY_SQLITE/);
  });

  for (const api of APIS) it(`the built command does the main job over ${api}`, () => mainJob([...NODE, CLI], api));

  it("a Node without SQLite of its own gets both causes, and a remedy", async () => {
    const { exitCode, stderr } = await node(["--no-experimental-sqlite", CLI, "artifacts"]);
    assert.equal(exitCode, 1);
    assert.match(stderr, /better-sqlite3: .*GLIBC.*node:sqlite: it is missing.*Run Assay on Node 22\.16 or later/);
  });
});
