import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import type { IntervalHistogram } from "node:perf_hooks";
import { temporaryFolder } from "../test/support/folders";
import { REPOSITORY, SCIENCE_PYTHON } from "../test/support/toolchain";
import { openVSCode, type VSCodeWindow } from "../test/support/vscode";
import { type Benchmark, median, type Row } from "./measure";

const RELOADS = 5;
const FLOOD = "for n in range(5_000_000): print(n)";

export const benchmarks: Benchmark[] = [{ name: "extension", run: measureExtension }];

async function measureExtension(): Promise<Row[]> {
  const vsix = (process.env.ASSAY_VSIX = join(temporaryFolder(), "assay.vsix"));
  execFileSync(process.execPath, [join(REPOSITORY, "scripts", "package.mjs"), vsix], { stdio: "ignore" });
  const window = await openVSCode();
  try {
    return [
      { name: "Size of the VSIX", unit: "MB", value: statSync(vsix).size / 1e6 },
      { name: "Activation, from loading the code to the SDK object", unit: "ms", value: await activation(window) },
      await longestBlock(window),
    ];
  } finally {
    await window.close();
  }
}

/** The chat stays closed, as in a window where Assay is not used. */
async function activation(window: VSCodeWindow): Promise<number> {
  const samples: (number | null)[] = [];
  while (samples.length < RELOADS) {
    await window.reload();
    samples.push(await window.evaluate(({ activationMs }) => activationMs));
  }
  const timed = samples.filter((sample) => sample !== null);
  if (timed.length === 0) throw new Error("Assay was always active before the clock could start.");
  return median(timed);
}

async function longestBlock(window: VSCodeWindow): Promise<Row> {
  await window.evaluate(({ assay }, path) => assay.environments.use(path), SCIENCE_PYTHON);
  await window.runCode("1");
  const during = async (code: string): Promise<number> => {
    await window.evaluate(() => {
      const delays = process.getBuiltinModule("node:perf_hooks").monitorEventLoopDelay({ resolution: 1 });
      Object.assign(globalThis, { delays }).delays.enable();
    });
    await window.runCode(code);
    return window.evaluate(() => {
      const delays = Reflect.get(globalThis, "delays") as IntervalHistogram;
      delays.disable();
      return delays.max / 1e6;
    });
  };
  const beside = { name: "a cell that sleeps", value: await during("import time; time.sleep(3)") };
  const name = "Longest block of the extension host, while 5 million lines flood an open chat";
  return { name, unit: "ms", value: await during(FLOOD), beside };
}
