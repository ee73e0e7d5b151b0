import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { containerCommand, type ContainerPlan } from "../../src/core/kernels/launchers/container-command";
import { Project } from "../cli/process";
import { alpha, openAgent } from "../support/agents";
import { openAssay } from "../support/assay";
import { onLauncher } from "../support/conformance";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";

const behindEnv = (cwd = temporaryFolder()) => ({ type: "command", command: ["env"], python: alpha.interpreter, cwd });

describe("A launcher", () => {
  it("is listed, and a cell can switch to it", async () => {
    const cwd = temporaryFolder();
    const { assay, print } = await openAgent({ config: { launchers: { far: behindEnv(cwd) } } });
    assert.ok((await assay.environments.list()).some(({ name }) => name === "far"));
    await print("host.env.use('far')");
    assert.equal(await print("import os; print(os.getcwd())"), cwd);
  });

  it("is checked by assay doctor", async () => {
    const launchers = { good: behindEnv(), bad: { ...behindEnv(), python: "no-such-python" } };
    const project = await Project.create({ config: { launchers } });
    const [good, bad] = await Promise.all([project.assay("doctor", "good"), project.assay("doctor", "bad")]);
    assert.deepEqual([good.exitCode, bad.exitCode], [0, 1]);
    assert.ok(good.stdout.includes(alpha.interpreter));
    assert.match(bad.stdout, /no-such-python.*No such file[^]*Check the launcher's command/);
  });

  it("loads Modal's SDK from the build, and reports that nobody is logged in", async () => {
    const project = await Project.create({ config: { launchers: { cloud: { type: "modal" } } } });
    const nobody = { MODAL_TOKEN_ID: "", MODAL_TOKEN_SECRET: "", MODAL_CONFIG_PATH: join(project.home, "none") };
    Object.assign(project.variables, nobody, { MODAL_SERVER_URL: "http://127.0.0.1:9" });
    assert.match((await project.assay("doctor", "cloud")).stdout, /Modal did not start.*token[^]*modal token new/);
  });

  it("gives shell commands the Python that the cell runs on", async () => {
    const { print } = await openAssay(onLauncher(behindEnv()));
    assert.equal(await print("!python3 -c 'import sys; print(sys.prefix)'"), alpha.root);
  });

  it("runs the far side's R, with the workspace's variables", async () => {
    const command = ["env", `PATH=${dirname(SCIENCE_PYTHON)}:/usr/bin:/bin`];
    const { print } = await openAssay({ ...onLauncher({ ...behindEnv(), command }), files: { ".env": "COLOUR=red" } });
    assert.equal(await print('cat(Sys.getenv("COLOUR"))', { language: "r" }), "red");
  });

  it("is sent no secret, nothing from outside the workspace, and nothing at all if one path is refused", async () => {
    const cwd = temporaryFolder();
    const { assay } = await openAssay({ ...onLauncher(behindEnv(cwd)), files: { ".env": "A=1", "a.csv": "" } });
    const outside = join(temporaryFolder({ "b.csv": "" }), "b.csv");
    const refusals = { ".env": /keys or passwords/, [outside]: /outside the workspace/, absent: /does not exist/ };
    for (const [path, refusal] of Object.entries(refusals)) {
      assert.match(
        (await assay.execute(`host.send_files(['a.csv', ${JSON.stringify(path)}])`)).error!.message,
        refusal,
      );
    }
    assert.deepEqual(readdirSync(cwd), []);
  });
});

describe("The command for a container", () => {
  const settings = { type: "container", image: "lab", python: "python3", cpus: 2, memory: "4g", gpus: 2 } as const;
  const user = { uid: 1000, gid: 100 };
  const plan = {
    name: "n",
    mounts: [{ source: "/w", target: "/w" }],
    cwd: "/w",
    network: false,
    user,
    userName: "ada",
  };
  const mount = '--mount=type=bind,"source=/w","destination=/w"';
  const expected: Record<ContainerPlan["engine"], string[]> = {
    docker: ["--rm", "--env=USER=ada", "--user=1000:100", "--gpus=2"],
    podman: ["--rm", "--userns=keep-id", "--device=nvidia.com/gpu=0", "--device=nvidia.com/gpu=1"],
    apptainer: ["--containall", "--pwd=/w", "--net", "--nv"],
  };
  for (const engine of ["docker", "podman", "apptainer"] as const) {
    it(`has the user, the mount and the limits before the image (${engine})`, () => {
      const command = containerCommand(settings, { ...plan, engine });
      const options = command.slice(0, command.indexOf("lab"));
      const wanted = [...expected[engine], mount, "--cpus=2", "--memory=4g", "--network=none"];
      assert.deepEqual(
        wanted.filter((word) => !options.includes(word)),
        [],
      );
    });
  }
});
