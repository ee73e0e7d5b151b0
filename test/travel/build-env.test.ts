import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { save } from "../refresh/project";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { describeNeeding, needs } from "../support/needs";
import { TOOLS_PYTHON } from "../support/toolchain";
import { closeRepositories, Repository } from "./repository";

const WHEEL = `import sys, zipfile
for version in ("1.0", "2.0"):
    with zipfile.ZipFile(f"{sys.argv[1]}/tally-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tally.py", f"VERSION = '{version}'")
        info = f"tally-{version}.dist-info/"
        wheel.writestr(info + "METADATA", f"Metadata-Version: 2.1\\nName: tally\\nVersion: {version}\\n")
        wheel.writestr(info + "WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(info + "RECORD", "")`;

describeNeeding(["git", "package managers"], "--build-env", () => {
  after(closeRepositories);

  it("builds the pinned packages once, in Assay's folder, and names one that the index lacks", async () => {
    const wheels = temporaryFolder();
    const { root, interpreter } = makeVenv(undefined, {
      "only_here-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: only-here\nVersion: 1\n",
    });
    execFileSync(interpreter, ["-c", WHEEL, wheels]);
    const index = { UV_FIND_LINKS: wheels, UV_OFFLINE: "1", UV_CACHE_DIR: temporaryFolder() };
    const install = ["pip", "install", "--quiet", "--python", interpreter, "tally==1.0"];
    execFileSync(join(dirname(TOOLS_PYTHON), "uv"), install, { env: { ...process.env, ...index } });
    const origin = await Repository.create({ raw: "a" });
    await origin.run([`import tally\n${save("out", "tally.VERSION + open('raw').read()")}`], "--env", root);
    await origin.publish();
    rmSync(root, { recursive: true });

    const clone = await origin.clone();
    Object.assign(clone.project.variables, index);
    const built = await clone.assay("verify", "--build-env", "--approval", "auto");
    assert.equal(built.exitCode, 0, built.stderr);
    assert.match(built.stderr, /Building the recorded environment[^]*could not be installed.*only-here==1/);
    clone.write("raw", "b");
    const again = await clone.assay("refresh", "--build-env", "--approval", "auto");
    assert.doesNotMatch(again.stderr, /Building/);
    assert.equal(clone.read("out"), "1.0b");
    assert.deepEqual(readdirSync(clone.project.workspace).sort(), [".assay", ".git", "out", "raw"]);
    needs("Linux");
    assert.equal((await clone.json("verify", "--approval", "sandbox")).holds, true);
  });
});
