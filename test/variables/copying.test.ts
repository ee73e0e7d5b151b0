import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { cell } from "../support/model-server";
import { OLDEST_PYTHON } from "../support/toolchain";
import { eventually } from "../support/waiting";
import { openSession } from "./session";

const CHILD = cell("data[0] = 9\nhost.submit_output([len(data), data[-1]], ['done'])");

describe("variables of a kernel that cannot use the host's folders", () => {
  async function checkCopying({
    assay,
    run,
    value,
    crash,
    restore,
    kernel,
    files,
  }: Awaited<ReturnType<typeof openSession>>) {
    await run("data = bytearray(3 << 20)\ndata[-1] = 7");
    assert.equal(await value("host.delegate('task', share=['data'])['output'], data[0]"), `([${3 << 20}, 7], 0)`);
    await assay.kernels.checkpoint();
    assert.equal(files().length, 1);
    await eventually(() => readdirSync(kernel().scratch).every((name) => !name.startsWith("variables-")));
    await crash();
    assert.deepEqual((await restore()).restored, ["data"]);
    assert.equal(await value("len(data), data[-1]"), `(${3 << 20}, 7)`);
  }

  it("are copied over a launcher's connection", async function () {
    if (process.platform === "win32") this.skip();
    const far = { type: "command", command: ["env"], python: OLDEST_PYTHON };
    await checkCopying(await openSession({ env: "far", config: { launchers: { far } }, script: [CHILD] }));
  });

  it("are copied out of the sandbox and into it, and never loaded outside", async function () {
    const session = await openSession({ approval: "sandbox", script: [CHILD] });
    if (process.platform === "win32") this.skip();
    await checkCopying(session);
    assert.equal(await session.value(`__import__('os').path.exists(${JSON.stringify(session.files()[0])})`), "False");
    await session.client.request("client/configure", { approval: "auto" });
    await assert.rejects(session.restore(), { code: "checkpoint.sandbox" });
  });
});
