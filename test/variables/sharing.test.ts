import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Kernel } from "../../src/core/kernels/kernel";
import { SharedVariables } from "../../src/core/variables/sharing";
import { cell, type Responder } from "../support/model-server";
import { NEWEST_PYTHON } from "../support/toolchain";
import { python } from "./python";
import { openSession, withPackages } from "./session";

const signal = new AbortController().signal;

/** A child that runs this code and submits the variable `result`. If that fails, it answers with what it was told. */
const child =
  (code: string): Responder =>
  ({ messages, last }) =>
    messages.some(({ role }) => role === "assistant") ? last : cell(`${code}\nhost.submit_output(result, ["done"])`);

const share = (kernel: Kernel, names: string[]) =>
  SharedVariables.export(kernel, kernel.request.bind(kernel), names, signal);

describe("sharing variables with children", () => {
  it("gives each child the values, outside the prompt, and keeps a child's changes its own", async () => {
    const { assay, server, run, value } = await openSession({
      ...withPackages(),
      script: child(python`
        result = [float(df.x.sum()), df.word[5000], len(notes)]
        df.loc[0, "x"] = grid[0] = 1000
        notes.append("child")
      `),
    });
    await run(python`
      import numpy as np, pandas as pd
      df = pd.DataFrame({"x": np.ones(300_000), "word": [f"word{i}" for i in range(300_000)]})
      grid, notes = np.zeros(300_000), ["parent"]
      first = host.delegate(["a", "b"], share=["df", "grid", "notes"])
    `);
    const outputs = await value("[(result['error'], result['output']) for result in first]");
    assert.equal(outputs, `[${Array(2).fill("(None, [300000, 'word5000', 1])").join(", ")}]`);
    assert.equal(await value("float(df.x[0]), float(grid[0]), notes"), "(1.0, 0.0, ['parent'])");
    assert.match(server.requests[0]!.text, /df\b.*DataFrame/);
    assert.doesNotMatch(server.requests[0]!.text, /word5000/);

    await assay.close();
    assert.deepEqual(
      readdirSync(tmpdir()).filter((name) => name.match(`^assay-share-.*-${process.pid}-`)),
      [],
    );
  });

  it("maps an array's memory from one file, copy-on-write", async function () {
    // Only Linux tells a process where its memory comes from.
    if (process.platform !== "linux") this.skip();
    const { run, value } = await openSession({
      ...withPackages(),
      script: child(python`
        address = df.x.to_numpy().ctypes.data
        for line in open("/proc/self/maps"):
            span, mode, *_, path = line.split()
            if int(span.split("-")[0], 16) <= address < int(span.split("-")[1], 16):
                result = f"{mode} {path}"
      `),
    });
    await run("import numpy, pandas\ndf = pandas.DataFrame({'x': numpy.ones(300_000)})");
    const mappings = await value("{result['output'] for result in host.delegate(['a', 'b'], share=['df'])}");
    assert.match(mappings!, /^\{'rw-p \S+\.part'\}$/);
  });

  it("brings along what functions and classes need, on the oldest Python", async () => {
    const { run, value } = await openSession({ script: child("result = [check(), 'secret' in dir()]") });
    await run(readFileSync(join(import.meta.dirname, "definitions.py"), "utf8"));
    await run("secret = 1\nresult = host.delegate('check it', share=['check'])");
    assert.equal(await value("result['output'], RATE"), "(['all works', False], 3)");
  });

  it("names a variable that is missing or cannot be shared, and starts no child", async () => {
    const { assay, server, run } = await openSession();
    await run("import threading\nfine, lock = 1, threading.Lock()");
    for (const [name, reason] of Object.entries({ absent: /no such variable/, lock: /cannot be saved/ })) {
      const { error } = await assay.execute(`host.delegate("task", share=["fine", "${name}"])`);
      assert.equal(error?.name, "RuntimeError");
      assert.match(error.message, new RegExp(`Cannot share "${name}"`));
      assert.match(error.message, reason);
      assert.doesNotMatch(error.message, /fine/);
    }
    assert.equal(server.requests.length, 0);
  });

  it("names a variable that the child cannot load, as that child's error", async () => {
    const { run, value } = await openSession({ script: child("result = 1") });
    await run(python`
      class Fragile:
          def __reduce__(self): return int, ("not a number",)
      fragile = Fragile()
    `);
    assert.match((await value("host.delegate('task', share=['fragile'])['error']"))!, /Cannot share "fragile"/);
  });

  it("has one digest for equal values of two kernels, and names the packages to preload", async () => {
    const code =
      "import numpy\ndata = {'grid': numpy.arange(9000), 'tags': {'a', 'b', 'c'}}\ndef size(): return len(data)";
    const [one, other] = [await openSession(withPackages()), await openSession(withPackages())];
    await one.run(code);
    await other.run(`unrelated = 1\n${code}`);
    const shares = [await share(one.kernel(), ["size"]), await share(other.kernel(), ["size"])];
    await other.run("data['grid'][8999] = 0");
    shares.push(await share(other.kernel(), ["size"]));
    await Promise.all(shares.map((shared) => shared.dispose()));

    assert.equal(shares[0]!.digest, shares[1]!.digest);
    assert.notEqual(shares[0]!.digest, shares[2]!.digest);
    assert.deepEqual(shares[0]!.modules, ["numpy"]);
  });

  it("outlives the parent's kernel, and is refused by another version of Python", async () => {
    const [parent, same, newer] = [await openSession(), await openSession(), await openSession({ env: NEWEST_PYTHON })];
    await Promise.all([parent.run("items = [1, 2]"), same.run("pass"), newer.run("pass")]);
    const shared = await share(parent.kernel(), ["items"]);
    await parent.crash();
    await shared.loadInto(same.kernel(), signal);
    await assert.rejects(shared.loadInto(newer.kernel(), signal), /Cannot share "items".*from Python 3\.9/);
    await shared.dispose();
    assert.equal(await same.value("items"), "[1, 2]");
  });
});
