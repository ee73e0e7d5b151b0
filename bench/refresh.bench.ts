// `assay refresh` beside Snakemake and DVC, each as a whole command.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { CLI } from "../test/support/built";
import { temporaryFolder } from "../test/support/folders";
import { REPOSITORY } from "../test/support/toolchain";
import { elapsedMs, inTurns, type Benchmark, type Row } from "./measure";
import { pipelinesOf, type Pipeline, type Stage } from "./peers/pipelines";
import { openProduct, runCell } from "./product";

const RAW = "0.csv";
const FILES = { [RAW]: readFileSync(join(REPOSITORY, "examples/weather/seattle-weather.csv"), "utf8") };

export const benchmarks: Benchmark[] = [
  { name: "chain", run: chain },
  { name: "nothing", run: nothingStale },
];

async function chain(): Promise<Row[]> {
  const stages = Array.from({ length: 20 }, (_, n) => ({
    input: `${n}.csv`,
    outputs: [`${n + 1}.csv`],
    code: `import pandas as pd\ndf = pd.read_csv('${n}.csv')\ndf['wind'] += 1\ndf.to_csv('${n + 1}.csv', index=False)`,
  }));
  const tools = await toolsFor(stages);
  const lines = (folder: string, path: string): number => readFileSync(join(folder, path), "utf8").split("\n").length;
  const row = await compare(tools, 3, async (tool) => {
    appendFileSync(join(tool.folder, RAW), "2016-01-01,0.0,1.0,1.0,1.0,rain\n");
    const ms = await elapsedMs(() => tool.update());
    if (lines(tool.folder, "20.csv") !== lines(tool.folder, RAW)) throw new Error(`${tool.name} did not rebuild it.`);
    return ms;
  });
  return [{ name: "Rebuild a chain of 20 pandas steps", ...row, atMost: 0.12 }];
}

async function nothingStale(): Promise<Row[]> {
  const stages = Array.from({ length: 100 }, (_, n) => {
    const outputs = Array.from({ length: 10 }, (_, k) => `${n + 1}${k === 0 ? "" : `-${k}`}.csv`);
    const code = `text = open('${n}.csv').read()[:2000]\nfor path in ${JSON.stringify(outputs)}:\n    with open(path, 'w') as file: file.write(path + text)`;
    return { input: `${n}.csv`, outputs, code };
  });
  const row = await compare(await toolsFor(stages), 5, (tool) => elapsedMs(() => tool.update()));
  return [{ name: "Find nothing stale among 1,000 artifacts of 100 steps", ...row, atMost: 0.25 }];
}

async function toolsFor(stages: Stage[]): Promise<{ ours: Pipeline; peers: Pipeline[] }> {
  const folder = temporaryFolder(FILES);
  {
    await using assay = await openProduct({ workspace: folder });
    for (const { code } of stages) await runCell(assay, code);
  }
  const update = () => execa(process.execPath, [CLI, "refresh", "--workspace", folder]);
  const { stdout } = await update();
  if (stdout !== "Nothing is stale.") throw new Error(stdout);
  return { ours: { name: "Assay", folder, update }, peers: await pipelinesOf(FILES, stages) };
}

/** With the faster of the peers. */
async function compare(
  { ours, peers }: { ours: Pipeline; peers: Pipeline[] },
  rounds: number,
  sample: (tool: Pipeline) => Promise<number>,
): Promise<Omit<Row, "name">> {
  const trials: [number, Pipeline][] = [];
  for (const peer of peers) trials.push([await sample(peer), peer]);
  const [[, faster]] = trials.sort(([a], [b]) => a - b);
  const [value, theirs] = await inTurns(
    rounds,
    () => sample(ours),
    () => sample(faster),
  );
  return { unit: "ms", value, beside: { name: `${faster.name}, the faster of the two`, value: theirs } };
}
