import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { openSandboxed, reading, writing } from "../sandbox/sandboxed";
import { eventually, startHost } from "../support/agents";
import { openAssay } from "../support/assay";
import { conformance, onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { IMAGE, podman, preparePodman } from "./podman";

const container = (settings: object = {}) =>
  onLauncher({ type: "container", engine: "podman", image: IMAGE, ...settings });
const ODD_PATH = 'my études/数据 (1), "10:30"';
const containers = () => podman("ps", "--all", "--quiet");

describe("A kernel in a Podman container", () => {
  before(() => {
    preparePodman();
  });
  after(() => podman("rmi", "--all", "--force"));

  conformance({ setup: container, leftovers: containers });

  it("works in the workspace as the user, within its limits, and records the image's digest", async () => {
    const workspace = join(temporaryFolder({ [`${ODD_PATH}/in.txt`]: "here" }), ODD_PATH);
    // Like Docker, it then adds no account for the user.
    const settings = { cpus: 1, memory: "256m", network: false, args: ["--passwd=false"] };
    const { assay, print } = await openAssay({ ...container(settings), workspace });
    assert.equal(await print("import getpass; print(getpass.getuser())"), process.env.USER ?? "user");
    assert.equal(await print("open('out.txt', 'w').close(); print(open('in.txt').read())"), "here");
    assert.equal(statSync(join(workspace, "out.txt")).uid, process.getuid!());
    const { container: name, imageDigest } = assay.provenance.generations()[0].placement;
    assert.equal(imageDigest, podman("image", "inspect", "--format={{.Digest}}", IMAGE));
    const limits = podman("inspect", "--format={{.HostConfig.NanoCpus}} {{.HostConfig.Memory}}", name);
    assert.equal(limits, `1000000000 ${256 * 2 ** 20}`);
    assert.match((await assay.execute("held = b'x' * 2_000_000_000")).error!.message, /out of memory/);
  });

  it("obeys the sandbox's rules in that mode", async () => {
    const workspace = temporaryFolder({ ".git/config": "", ".env": "AWS_SECRET_ACCESS_KEY=made-up" });
    const { assay, allowed, print } = await openSandboxed({ ...container(), workspace });
    const attempts = [writing("out.txt"), writing(".git/config"), writing(".vscode/tasks.json")];
    assert.deepEqual(await allowed(attempts), [attempts[0]]);
    assert.doesNotMatch(await print(`print(os.environ, ${reading(".env")})`), /made-up/);
    await assay.close();
    assert.deepEqual(readdirSync(workspace), [".env", ".git", "out.txt"]);
  });

  it("leaves no container when Assay is killed", async () => {
    const opened = await openAssay(container());
    await opened.assay.close();
    const sleeping = `await assay.execute("open('begun', 'w'); import time; time.sleep(600)")`;
    const host = startHost(opened, `await assay.environments.use("far"); ${sleeping}`);
    await eventually(() => readdirSync(opened.workspace).includes("begun"));
    assert.notEqual(containers(), "");
    await host.kill();
    await eventually(() => containers() === "");
  });

  it("gives Podman's own words for a wrong image or Python, and a remedy", async () => {
    const noImage = await openAssay(container({ image: "localhost/absent", args: ["--pull=never"] }));
    await assert.rejects(noImage.assay.execute("1"), /image not known[^]*can get the image localhost\/absent/);
    const noPython = await openAssay(container({ python: "python2" }));
    await assert.rejects(noPython.assay.execute("1"), /not found[^]*has python2/);
    assert.equal(containers(), "");
  });
});
