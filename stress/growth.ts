import assert from "node:assert/strict";
import { openAgent } from "../test/support/agents";
import { cell } from "../test/support/model-server";
import { launchHost } from "./site";

const PROGRAM = `
  const assay = await open();
  const ok = async (code) => {
    const { status, error, value } = await assay.execute(code);
    if (status !== "ok") throw new Error(error?.traceback);
    return value;
  };
  for (let round = 0; round < 10; round++) {
    for (let i = 0; i < 1000; i++) await ok(i % 20 ? "x = " + i + "; print(x)" : "open('out.txt', 'w').write('" + round + "." + i + "')");
    await ok("for _ in range(2): assert [r['output'] for r in host.delegate(['Work'] * 25)] == [1] * 25");
    await assay.kernels.checkpoint();
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    const kernel = await ok("import os; [len(os.listdir('/proc/self/fd')), int(open('/proc/self/statm').read().split()[1]) * 4096]");
    const [kernelDescriptors, kernelBytes] = JSON.parse(kernel);
    const processes = fs.readdirSync("/proc/self/task").flatMap((task) => fs.readFileSync("/proc/self/task/" + task + "/children", "utf8").match(/\\d+/g) ?? []);
    const descriptors = fs.readdirSync("/proc/self/fd").length;
    report({ hostMB: (heapUsed + external) / 1e6, kernelMB: kernelBytes / 1e6, descriptors, kernelDescriptors, processes: processes.length });
  }
  await assay.close();`;

/** What each may gain between the second round and the tenth. A kernel keeps each cell's source, for tracebacks. */
const SLACK = { hostMB: 4, kernelMB: 6, descriptors: 2, kernelDescriptors: 0, processes: 0 };

it("10,000 cells and 500 children in one session leave memory, descriptors and processes flat", async () => {
  const site = await openAgent({ script: () => cell("host.submit_output(1, [])") });
  const host = launchHost<typeof SLACK>(site, PROGRAM, { nodeFlags: ["--expose-gc"] });
  assert.equal(await host.ended, 0);
  const [early, late] = [host.reports[1], host.reports[9]];
  for (const name of Object.keys(SLACK) as (keyof typeof SLACK)[]) {
    console.log(`    ${name}: ${early[name].toFixed(1)} after 2,000 cells, ${late[name].toFixed(1)} after 10,000`);
  }
  assert.deepEqual(
    (Object.keys(SLACK) as (keyof typeof SLACK)[]).filter((name) => late[name] - early[name] > SLACK[name]),
    [],
  );
  assert.deepEqual([host.processes(), site.assay.provenance.generations().length], [[], 501]);
});
