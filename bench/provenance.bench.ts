import { randomUUID } from "node:crypto";
import { assayHome } from "../src/base/home";
import { stderrLog } from "../src/base/log";
import type { Client } from "../src/client/client";
import { defaultConfig } from "../src/core/config/config";
import { KernelFactory } from "../src/core/execution/kernel-factory";
import { openDatabase, openMemoryDatabase } from "../src/core/store/open";
import { Store } from "../src/core/store/store";
import { closeAll, openAssay } from "../test/support/assay";
import { activated } from "../test/support/environments";
import { temporaryFolder } from "../test/support/folders";
import { SCIENCE_PYTHON } from "../test/support/toolchain";
import { elapsedMs, inTurns, type Benchmark, type Row } from "./measure";
import { openProduct, runCell } from "./product";

const SESSIONS = 100;
const CELLS_PER_GENERATION = 100;
const CELLS_PER_ARTIFACT = 10;

export const benchmarks: Benchmark[] = [
  { name: "capture", run: async () => [...(await capture(50)), ...(await capture(50_000))] },
  { name: "trees", run: trees },
];

/** What is taken off is the same cell in a bare kernel, so the figure also holds the storing of the cell itself. */
async function capture(count: number): Promise<Row[]> {
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`data/${n % Math.ceil(count / 50)}/${n}.txt`, ""]),
  );
  await using assay = await openProduct({ workspace: temporaryFolder(files) });
  await using bare = await bareKernel();
  const writers = {
    "from Python": (n: number) => `with open('out.txt', 'w') as file: file.write('${n}')`,
    "through a subprocess": (n: number) => `import os\nos.system('echo ${n} > out.txt')`,
  };
  const rows: Row[] = [];
  let serial = 0;
  for (const [way, code] of Object.entries(writers)) {
    const captured = () =>
      elapsedMs(async () => {
        if ((await runCell(assay, code((serial += 1)))).artifacts.length !== 1)
          throw new Error("The file was not captured.");
      });
    const uncaptured = () => elapsedMs(() => bare.run(code(serial)));
    const [ours, theirs] = await inTurns(200, captured, uncaptured, (value, beside) => value - beside);
    const name = `Capture adds, to a small file written ${way}, among ${count.toLocaleString("en-US")} files`;
    rows.push({ name, unit: "ms", value: ours - theirs, atMost: 5 });
  }
  return rows;
}

async function bareKernel() {
  const factory = new KernelFactory({ log: stderrLog, config: defaultConfig });
  const { signal } = new AbortController();
  const kernel = await factory.start({
    environment: await activated(SCIENCE_PYTHON),
    workspace: temporaryFolder(),
    owner: { sessionKey: "bench", agentId: "root", parentAgentId: null, role: "foreground" },
    generations: new Store(openMemoryDatabase()).generations,
    sandbox: false,
    signal,
    onGeneration() {},
    onActivity() {},
  });
  return {
    run: (code: string) =>
      kernel.execute({ cellId: randomUUID(), code, signal, onOutput() {}, onHostCall: async () => null }),
    [Symbol.asyncDispose]: () => factory.close(),
  };
}

async function trees(): Promise<Row[]> {
  const large = await openAssay({ workspace: await workspaceWith(100_000) });
  const small = await openAssay({ workspace: await workspaceWith(10_000) });
  const works: Record<string, (client: Client) => Promise<unknown>> = {
    async "Open the Kernel Generations tree down to its cells"(client) {
      const { sessionKey } = (await client.request("history/sessions", { limit: 100 })).rows[0]!;
      const { agentId } = (await client.request("history/agents", { sessionKey })).rows[0]!;
      const { generationId } = (await client.request("history/generations", { sessionKey, agentId })).rows[0]!;
      return client.request("history/cells", { generationId });
    },
    "Open the Artifacts tree": (client) => client.request("artifact/list", { limit: 100 }),
    "List the sessions": (client) => client.request("session/list", {}),
  };
  const rows: Row[] = [];
  for (const [name, work] of Object.entries(works)) {
    const [value, theirs] = await inTurns(
      21,
      () => elapsedMs(() => work(large.client)),
      () => elapsedMs(() => work(small.client)),
    );
    rows.push({
      name: `${name}, with 100,000 cells`,
      unit: "ms",
      value,
      beside: { name: "10,000 cells", value: theirs },
      atMost: 1.5,
    });
  }
  await closeAll();
  return rows;
}

/** A hundred sessions that have grown to this many cells in all, as copies of the rows of one real cell. */
async function workspaceWith(cells: number): Promise<string> {
  const workspace = temporaryFolder();
  const assay = await openProduct({ workspace });
  const { cellId } = await runCell(assay, "open('out.txt', 'w').write('a')");
  await assay.close();
  const { db, folder } = await openDatabase({ home: assayHome(), workspace, log: stderrLog });
  const store = new Store(db, folder);
  const [cell, generation] = [store.cells.get(cellId)!, store.generations.list()[0]!];
  const { trace } = store.traces.step(cellId)!;
  store.write(() => {
    for (let first = 0; first < cells; first += CELLS_PER_GENERATION) {
      const sessionKey = `session-${(first / CELLS_PER_GENERATION) % SESSIONS}`;
      store.sessions.touch(sessionKey);
      const { generationId } = store.generations.open({ ...generation, sessionKey });
      store.generations.close(generationId, "closed");
      for (let n = first; n < first + CELLS_PER_GENERATION; n++) {
        const id = randomUUID();
        store.cells.save({ ...cell, cellId: id, sessionKey, generationId });
        store.traces.save(id, trace, [], []);
        if (n % CELLS_PER_ARTIFACT > 0) continue;
        store.sql.run(
          `INSERT INTO versions SELECT NULL, ?, version, kind, sha256, bytes, content, signature, attribution, ?, agent_id,
             ?, ?, snapshot_id, created_at FROM versions WHERE cell_id = ?`,
          ...[`out/${id}.txt`, sessionKey, id, generationId, cellId],
        );
      }
    }
  });
  store.close();
  return workspace;
}
