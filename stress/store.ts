import assert from "node:assert/strict";
import { globSync, statSync } from "node:fs";
import { join } from "node:path";
import { openProject } from "../test/provenance/project";

const MB = 1e6;

it("a log of 10 MB that 200 cells append to stays within the store's budget", async () => {
  const { run, provenance, core } = await openProject({ files: { "run.log": "x".repeat(10 * MB) } });
  for (let n = 0; n < 200; n++) await run(`with open('run.log', 'a') as log: log.write('${n}')`);
  await provenance.artifacts();
  const blobs = globSync(join(core.services.provenance.archive.blobs, "*/*"));
  const bytes = blobs.reduce((sum, path) => sum + statSync(path).size, 0);
  console.log(`    ${Math.round(bytes / MB)} MB are stored`);
  assert.ok(bytes <= core.services.settings.config.limits.storeMegabytes * MB);
  assert.equal((await provenance.versions("run.log")).at(-1)?.content, "stored");
  assert.equal((await provenance.reproduce("run.log", { version: 4 })).verdict, "identical");
});

it("a result that rests on more than 100,000 cells is refused, and the others are still answered", async () => {
  const { run, provenance, core } = await openProject();
  await run("total = 0\nopen('early.txt', 'w').write('1')");
  const { cellId } = await run("total += 1");
  // Running them all would take minutes. These are the rows that they would leave.
  const { store } = core.services;
  const [cell, step] = [store.cells.get(cellId), store.traces.step(cellId)];
  assert.ok(cell && step);
  store.write(() => {
    for (let n = 0; n < 100_000; n++) {
      store.cells.save({ ...cell, cellId: `copy-${n}` });
      store.traces.save(`copy-${n}`, step.trace, [], []);
    }
  });
  await run("open('result.txt', 'w').write(str(total))");
  const startedAt = performance.now();
  await assert.rejects(provenance.plan("result.txt"), { code: "provenance.too-large", message: /100,000 cells/ });
  console.log(`    refused after ${((performance.now() - startedAt) / 1000).toFixed(1)} s`);
  assert.equal((await provenance.of("early.txt"))?.state, "current");
});
