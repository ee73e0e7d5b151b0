import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { temporaryFolder } from "../test/support/folders";
import { SCIENCE_PYTHON } from "../test/support/toolchain";
import { type Benchmark, elapsedMs, inTurns, median, type Row } from "./measure";
import { memoryMb } from "./memory";
import { Jupyter } from "./peers/jupyter";
import { openProduct, runCell } from "./product";

const TRIVIAL = "1 + 1";
const FLOOD = "for n in range(200_000): print(n)";
/** In a function: the cost of a global variable differs by a tenth from process to process, with the hash seed. */
const LOOP = "def total():\n    t = 0\n    for n in range(5_000_000): t += n * n\ntotal()";

export const benchmarks: Benchmark[] = [
  { name: "start", run: start },
  { name: "trivial-cell", run: () => besideJupyter("Trivial cell, round trip", "x = 1 + 1\nx", 100, 0.2) },
  { name: "print", run: () => besideJupyter("Print 200,000 lines", FLOOD, 1, 0.1) },
  { name: "idle-memory", run: idleMemory },
  { name: "loop", run: () => besidePython("Pure-Python loop", LOOP, 1.05) },
  { name: "open-files", run: openFiles },
  { name: "import-pandas", run: () => besidePython("Import pandas", "import pandas", 1.1) },
];

/**
 * Each sample is the first cell of a new Assay, so no process is waiting for it. In a new workspace it also runs the
 * conda prefix's activation scripts, which the peer never does.
 */
async function start(): Promise<Row[]> {
  await using jupyter = new Jupyter();
  const row = async (name: string, workspace?: string): Promise<Row> => {
    const ours = async () => {
      await using assay = await openProduct({ workspace });
      return await elapsedMs(() => runCell(assay, TRIVIAL));
    };
    const [value, theirs] = await inTurns(7, ours, () => jupyter.ask("start", TRIVIAL));
    return { name, unit: "ms", value, beside: { name: "ipykernel", value: theirs } };
  };
  return [
    { ...(await row("Kernel start to first result", temporaryFolder())), atMost: 0.15 },
    await row("The same, the first time in a workspace"),
  ];
}

async function besideJupyter(name: string, code: string, repeats: number, atMost: number): Promise<Row[]> {
  await using jupyter = new Jupyter();
  await using assay = await openProduct();
  await jupyter.ask("start", TRIVIAL);
  const repeated = (sample: () => Promise<number>) => async () => {
    const samples = [];
    while (samples.length < repeats) samples.push(await sample());
    return median(samples);
  };
  const ours = repeated(() => elapsedMs(() => runCell(assay, code)));
  const [value, theirs] = await inTurns(
    7,
    ours,
    repeated(() => jupyter.ask("run", code)),
  );
  return [{ name, unit: "ms", value, beside: { name: "ipykernel", value: theirs }, atMost }];
}

async function idleMemory(): Promise<Row[]> {
  await using jupyter = new Jupyter();
  await using assay = await openProduct();
  await jupyter.ask("start", TRIVIAL);
  const { stdout } = await runCell(assay, "import os\nprint(os.getpid(), os.getppid())");
  // What a kernel does once it is idle, such as a checkpoint, is part of its cost.
  await setTimeout(4000);
  const value = memoryMb(stdout.split(" ").map(Number));
  const beside = { name: "ipykernel", value: memoryMb([await jupyter.ask("pid")]) };
  return [{ name: "Idle kernel memory, with its supervisor", unit: "MB", value, beside, atMost: 0.3 }];
}

function openFiles(): Promise<Row[]> {
  const files = Object.fromEntries(Array.from({ length: 10_000 }, (_, n) => [`data/${n}.txt`, `${n}\n`]));
  const code = "for n in range(10_000):\n    with open(f'data/{n}.txt') as file: file.read()";
  return besidePython("Open 10,000 small files", code, 1.5, temporaryFolder(files));
}

/** Both run the code in a process that has just started. Assay's time is the whole round trip. */
async function besidePython(name: string, code: string, atMost: number, workspace = temporaryFolder()): Promise<Row[]> {
  await using assay = await openProduct({ workspace });
  const ours = async () => {
    await runCell(assay, TRIVIAL, "sample");
    const ms = await elapsedMs(() => runCell(assay, code, "sample"));
    await assay.sessions.delete("sample");
    return ms;
  };
  const script = `import time\nstarted = time.perf_counter()\n${code}\nprint((time.perf_counter() - started) * 1000)`;
  const plain = () => Number(execFileSync(SCIENCE_PYTHON, ["-c", script], { cwd: workspace, encoding: "utf8" }));
  const [value, theirs] = await inTurns(25, ours, plain);
  return [{ name, unit: "ms", value, beside: { name: "plain python", value: theirs }, atMost }];
}
