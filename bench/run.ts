// npm run bench -- [WORD...] [--check] [--json]
// Runs the benchmarks whose "area/name" holds one of the words. With --check, a missed target is exit code 1.
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { holdDist } from "../scripts/dist.mjs";
import type { Benchmark, Row } from "./measure";

const { positionals: words, values: flags } = parseArgs({
  allowPositionals: true,
  options: { check: { type: "boolean" }, json: { type: "boolean" } },
});

const all = await discover();
const chosen = all.filter(({ name }) => words.length === 0 || words.some((word) => name.includes(word)));
if (chosen.length === 0) {
  console.error(`No benchmark matches. There are: ${all.map(({ name }) => name).join(", ")}`);
  process.exit(2);
}

const machine = `${cpus()[0]?.model}, ${availableParallelism()} cores, load ${loadavg()[0]?.toFixed(1)}`;
console.error(`${process.platform}, ${machine}, Node ${process.versions.node}`);
await holdDist();

if (!flags.json) console.log("| Work | Assay | Beside | Ratio | Target |\n| --- | --- | --- | --- | --- |");
for (const benchmark of chosen) {
  try {
    for (const row of await benchmark.run()) {
      console.log(flags.json ? JSON.stringify({ ...row, missed: isMissed(row) }) : format(row));
      if (flags.check && isMissed(row)) process.exitCode = 1;
    }
  } catch (error) {
    console.error(`${benchmark.name} failed:`, error);
    process.exitCode = 1;
  }
}

async function discover(): Promise<Benchmark[]> {
  const found: Benchmark[] = [];
  for (const file of readdirSync(import.meta.dirname).filter((name) => name.endsWith(".bench.ts"))) {
    const { benchmarks } = (await import(`./${file}`)) as { benchmarks: Benchmark[] };
    found.push(...benchmarks.map((one) => ({ ...one, name: `${file.replace(".bench.ts", "")}/${one.name}` })));
  }
  return found;
}

function isMissed({ value, beside, atMost }: Row): boolean {
  return atMost !== undefined && !(value / (beside?.value ?? 1) <= atMost);
}

function format(row: Row): string {
  const { name, unit, value, beside, atMost } = row;
  const figure = (number: number) => number.toLocaleString("en-US", { maximumSignificantDigits: 3 });
  const target =
    atMost === undefined ? "" : `${atMost}${beside ? "" : ` ${unit}`}, ${isMissed(row) ? "MISSED" : "met"}`;
  const peer = beside ? [`${figure(beside.value)} ${unit}, ${beside.name}`, figure(value / beside.value)] : ["", ""];
  return `| ${[name, `${figure(value)} ${unit}`, ...peer, target].join(" | ")} |`;
}
