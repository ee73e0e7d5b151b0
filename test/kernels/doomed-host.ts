// A host for lifetime.test.ts to kill. It prints the processes of its kernel, whose cell then never ends.
import { stderrLog } from "../../src/base/log";
import { defaultConfig } from "../../src/core/config/config";
import { KernelFactory } from "../../src/core/execution/kernel-factory";
import { openMemoryDatabase } from "../../src/core/store/open";
import { Store } from "../../src/core/store/store";
import { pidsIn, START_TREE } from "../support/processes";
import { SCIENCE, SCIENCE_PYTHON } from "../support/toolchain";

const { signal } = new AbortController();
const variables = process.env as Record<string, string>;
const kernel = await new KernelFactory({ log: stderrLog, config: defaultConfig }).start({
  environment: {
    name: "science",
    language: "python",
    kind: "conda",
    interpreter: SCIENCE_PYTHON,
    root: SCIENCE,
    variables,
    warnings: [],
  },
  workspace: process.argv[2] ?? "",
  owner: { sessionKey: "test", agentId: "root", parentAgentId: null, role: "foreground" },
  generations: new Store(openMemoryDatabase()).generations,
  sandbox: false,
  signal,
  onGeneration: () => undefined,
  onActivity: () => undefined,
});
await kernel.execute({
  cellId: "doomed",
  code: `${START_TREE}\nwhile True: pass`,
  signal,
  onOutput(output) {
    if (output.type === "stream") console.log(JSON.stringify({ pids: pidsIn(output.text), scratch: kernel.scratch }));
  },
  onHostCall: () => Promise.resolve(null),
});
