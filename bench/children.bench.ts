import { spawn } from "node:child_process";
import { once } from "node:events";
import { freemem } from "node:os";
import { temporaryFolder } from "../test/support/folders";
import { cell, ModelServer } from "../test/support/model-server";
import { SCIENCE_PYTHON } from "../test/support/toolchain";
import type { Benchmark, Row } from "./measure";
import { descendants, memoryMb } from "./memory";
import { openProduct, runCell } from "./product";

const CHILDREN = 16;
const MEGABYTES = Number(process.env.ASSAY_BENCH_SHARED_MB ?? 400);
const MAKE = `import numpy, pandas
df = pandas.DataFrame({f"c{n}": numpy.random.rand(${MEGABYTES * 12_500}) for n in range(10)})`;
/** Touches every value, and allocates next to nothing. */
const READ = "print('total', sum(df[name].to_numpy().sum() for name in df), flush=True)";
const GREETING = "Hello?";

interface Cost {
  ms: number;
  mb: number;
}

export const benchmarks: Benchmark[] = [{ name: "share", run: share }];

/** Both sides are timed from a DataFrame in one process, through writing it, until all 16 have read it. */
async function share(): Promise<Row[]> {
  const neededMb = (CHILDREN + 1) * (MEGABYTES + 80);
  if (freemem() / 1e6 < neededMb)
    throw new Error(`The peer needs ${neededMb} MB free. Set ASSAY_BENCH_SHARED_MB lower.`);
  const [ours, theirs] = [await delegate(), await loadPickles()];
  const work = `${CHILDREN} children read one shared ${MEGABYTES} MB DataFrame`;
  const name = `${CHILDREN} processes loading a pickle`;
  return [
    { name: `${work}: time`, unit: "ms", value: ours.ms, beside: { name, value: theirs.ms }, atMost: 0.15 },
    { name: `${work}: added memory`, unit: "MB", value: ours.mb, beside: { name, value: theirs.mb }, atMost: 0.15 },
  ];
}

async function delegate(): Promise<Cost> {
  const allHaveRead = Promise.withResolvers<Cost>();
  let readers = 0;
  const server = await ModelServer.start(async ({ last }) => {
    if (last === GREETING) return "Hello.";
    if (!last.startsWith("[Cell result")) return cell(READ);
    if (!last.includes("\ntotal ")) allHaveRead.reject(new Error(last));
    if (++readers === CHILDREN) allHaveRead.resolve({ ms: performance.now(), mb: memoryMb(descendants()) });
    // Each child's kernel stays until the memory has been measured.
    return allHaveRead.promise.then(() => "Done.");
  });
  try {
    await using assay = await openProduct({ config: { ...server.config, limits: { liveKernels: CHILDREN + 1 } } });
    // As in any session that delegates, the model's client has been loaded by an earlier turn.
    await assay.run(GREETING);
    await runCell(assay, MAKE);
    await assay.kernels.checkpoint();
    const before = { mb: memoryMb(descendants()), ms: performance.now() };
    const code = `results = host.delegate(["Add it up."] * ${CHILDREN}, share=["df"])
assert all(result["output"] == "Done." for result in results), results`;
    const [after] = await Promise.all([allHaveRead.promise, runCell(assay, code)]);
    return { ms: after.ms - before.ms, mb: after.mb - before.mb };
  } finally {
    await server.close();
  }
}

async function loadPickles(): Promise<Cost> {
  const cwd = temporaryFolder();
  /** It stays until its input ends. */
  const python = (code: string) =>
    spawn(SCIENCE_PYTHON, ["-c", `${code}\nimport sys; sys.stdin.read()`], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const writer = python(`${MAKE}\nprint(flush=True); input(); df.to_pickle("df.pickle"); print(flush=True)`);
  await once(writer.stdout, "data");
  const started = performance.now();
  writer.stdin.write("\n");
  await once(writer.stdout, "data");
  const readers = Array.from({ length: CHILDREN }, () =>
    python(`import pandas\ndf = pandas.read_pickle("df.pickle")\n${READ}`),
  );
  await Promise.all(readers.map((reader) => once(reader.stdout, "data")));
  const cost = { ms: performance.now() - started, mb: memoryMb(readers.map(({ pid }) => Number(pid))) };
  for (const child of [writer, ...readers]) child.stdin.end();
  await Promise.all([writer, ...readers].map((child) => once(child, "exit")));
  return cost;
}
