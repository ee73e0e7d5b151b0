// The whole corpus of test/findings. ASSAY_CORPUS picks the files whose names hold that text.
import assert from "node:assert/strict";
import { FILES, runFile, score, type Outcome } from "../test/findings/corpus";

describe("findings, on the corpus", () => {
  const files = FILES.filter((name) => name.includes(process.env.ASSAY_CORPUS ?? ""));
  const watched = new Map<string, Awaited<ReturnType<typeof runFile>>>();

  before(async () => {
    for (const file of files) watched.set(file, await runFile(file));
  });

  it("finds nine faults in ten, and troubles at most one sound cell in twenty", () => {
    const { faults, missed, sound, alarms, report } = score([...watched.values()].flatMap(({ outcomes }) => outcomes));
    console.log(report);
    assert.ok(missed <= faults / 10 && alarms <= sound / 20, report);
  });

  for (const file of files) {
    it(`gives the same output and files with the watching off: ${file}`, async () => {
      const [on, off] = [watched.get(file)!, await runFile(file, { watching: false })];
      const outputs = (outcomes: Outcome[]) => outcomes.map(({ title, output }) => [title, output]);
      assert.deepEqual(outputs(on.outcomes), outputs(off.outcomes));
      assert.deepEqual(on.files, off.files);
      assert.equal(off.outcomes.flatMap(({ findings }) => findings).length, 0);
    });
  }
});
