import assert from "node:assert/strict";
import { stderrLog } from "../../src/base/log";
import { Templates } from "../../src/core/kernels/launchers/template";
import { activated, makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { startKernel } from "../support/kernel";
import { describeNeeding } from "../support/needs";
import { pidsIn, START_TREE, untilEnded } from "../support/processes";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { within } from "../support/waiting";

const IMPORTER = "import numpy\nnumpy.importer";

/** An environment whose `numpy` says which process imported it. */
const tellingVenv = () => makeVenv(undefined, { "numpy.py": "import os; importer = os.getpid()" }).interpreter;

describeNeeding(["Linux"], "Kernels forked from a template", () => {
  it("are each a generation with its own variables, modules and random numbers", async () => {
    const first = await startKernel({ preload: ["pandas", "polars"] });
    const second = await first.startAnother({ preload: ["pandas"] });
    assert.equal(await second.value("import sys\n'pandas' in sys.modules, 'polars' in sys.modules"), "(True, False)");
    await first.value("import pandas\nx = pandas.mark = 1");
    assert.equal(await second.value("import pandas\n'x' in globals(), hasattr(pandas, 'mark')"), "(False, False)");
    for (const draw of ["random.random()", "numpy.random.rand()", "pandas.Series(range(99)).sample(9).tolist()"]) {
      const code = `import numpy, random\n${draw}`;
      assert.notEqual(await first.value(code), await second.value(code));
    }
    assert.equal(await first.value("float((numpy.ones((400, 400)) @ numpy.ones((400, 400))).max())"), "400.0");
    assert.deepEqual(
      first.store.generations.list().map(({ ordinal }) => ordinal),
      [1, 2],
    );
  });

  it("import once, stop and crash alone, and take the template along when the last has ended", async () => {
    const options = { interpreter: tellingVenv(), preload: ["numpy"] };
    const first = await startKernel(options);
    const second = await first.startAnother(options);
    const template = await first.value(IMPORTER);
    assert.equal(await second.value(IMPORTER), template);

    const tree = pidsIn((await first.run(START_TREE)).stdout);
    assert.match((await first.run("os._exit(4)")).error?.message ?? "", /code 4/);
    await untilEnded(...tree);
    assert.equal((await second.stopAtOutput("print(end='.')\nwhile True: pass")).status, "interrupted");
    assert.equal(await second.value("import os\nos.waitstatus_to_exitcode(os.system('exit 3'))"), "3");
    await second.kernel.close("closed");
    await untilEnded(Number(template));
  });

  it("never come from the template of another environment or other variables", async () => {
    const environment = await activated(tellingVenv());
    const first = await startKernel({ environment, preload: ["numpy"] });
    const others = [
      await activated(tellingVenv()),
      { ...environment, variables: { ...environment.variables, A: "1" } },
    ];
    for (const other of others) {
      const { value } = await first.startAnother({ environment: other, preload: ["numpy"] });
      assert.notEqual(await value(IMPORTER), await first.value(IMPORTER));
    }
  });

  it("start in the usual way when the template cannot import a library", async () => {
    const { root, interpreter } = makeVenv();
    const { value } = await startKernel({ interpreter, preload: ["pandas"] });
    assert.equal(await value("import sys; sys.prefix"), `'${root}'`);
  });
});

describe("On macOS and Windows", () => {
  it("no kernel is forked from a template", async () => {
    const python = await activated(SCIENCE_PYTHON);
    const request = {
      python,
      workspace: temporaryFolder(),
      seed: 1,
      signal: new AbortController().signal,
      onActivity() {},
    };
    for (const platform of ["darwin", "win32"] as const) {
      const { process } = await new Templates(stderrLog, platform).launch(request, ["numpy"]);
      process.input.end();
      process.output.resume();
      assert.equal((await within(process.ended, "the process to end")).how, "exited with code 0");
    }
  });
});
