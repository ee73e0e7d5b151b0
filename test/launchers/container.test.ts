import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { openSandboxed, reading, writing } from "../sandbox/sandboxed";
import { startHost } from "../support/agents";
import { openAssay } from "../support/assay";
import { conformance, onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { eventually } from "../support/waiting";
import { serveDockerApi } from "./docker";
import { IMAGE, podman, preparePodman } from "./podman";

const containers = () => podman("ps", "--all", "--quiet");

describe("A kernel in a container", () => {
  before(() => {
    preparePodman();
  });
  after(() => podman("rmi", "--all", "--force"));

  describe("started by podman", () => {
    containerTests("podman", {
      // Like Docker, it then adds no account for the user.
      args: ["--passwd=false"],
      oddPaths: ['my études/数据 (1), "10:30"'],
      noImage: /image not known/,
      noPython: /not found/,
    });
  });

  describe("started by docker, on Podman's service", () => {
    let service: Awaited<ReturnType<typeof serveDockerApi>>;
    before(async () => (service = await serveDockerApi()));
    after(() => service.stop());

    containerTests("docker", {
      args: [],
      // The service cannot mount a path that has both a colon and a comma.
      oddPaths: ['my études/数据 (1), "ten"', "my études/10:30"],
      noImage: /image not known|[Nn]o such image/,
      noPython: /not found|unable to upgrade/,
    });
  });
});

function containerTests(engine: string, { args, oddPaths, ...says }) {
  const container = (settings: object = {}) => onLauncher({ type: "container", engine, image: IMAGE, ...settings });

  conformance({ setup: container, leftovers: containers });

  for (const oddPath of oddPaths) {
    it(`works in ${oddPath} as the user, within its limits, and records the image's digest`, async () => {
      const workspace = join(temporaryFolder({ [`${oddPath}/in.txt`]: "here" }), oddPath);
      const settings = { cpus: 1, memory: "256m", network: false, args };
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
  }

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

  it("gives the engine's own words for a wrong image or Python, and a remedy", async () => {
    const noImage = await openAssay(container({ image: "localhost/absent", args: ["--pull=never"] }));
    await assert.rejects(
      noImage.assay.execute("1"),
      new RegExp(`(${says.noImage.source})[^]*can get the image localhost/absent`),
    );
    const noPython = await openAssay(container({ python: "python2" }));
    await assert.rejects(noPython.assay.execute("1"), new RegExp(`(${says.noPython.source})[^]*has python2`));
    assert.equal(containers(), "");
  });
}
