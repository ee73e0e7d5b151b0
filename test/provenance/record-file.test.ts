import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeVenv } from "../support/environments";
import { cell } from "../support/model-server";
import { REPOSITORY } from "../support/toolchain";
import { openProject } from "./project";

/** All that a reader could find in it. */
function readable(record: string) {
  return [record, ...Object.values<string>(JSON.parse(record).contents).map(atob)].join("\n");
}

describe("a record file", () => {
  it("holds the slice and no data unless asked, and lists what it holds", async () => {
    const files = { "patients.csv": "Ada Byron,36\n" };
    const { runAll, provenance } = await openProject({ files });
    await runAll(
      "password = 'hunter2'",
      "age = open('patients.csv').read().split(',')[1]\nopen('patients.csv', 'w').write(age)",
      "open('ages.txt', 'w').write(open('patients.csv').read() * 2)",
    );
    const bare = await provenance.exportRecord("ages.txt");
    assert.doesNotMatch(readable(bare), /hunter2|password|Ada Byron/);
    assert.deepEqual(JSON.parse(bare).holds.slice(0, -1), [
      "The content of the result, ages.txt.",
      "The code of 2 cells that made it.",
      "The name and hash of the input patients.csv, without its content.",
    ]);
    const full = await provenance.exportRecord("ages.txt", { inputs: true });
    assert.match(readable(full), /input patients\.csv, as it was before a cell changed it[^]*Ada Byron/);
    assert.doesNotMatch(readable(full), /hunter2/);
    assert.match(await provenance.exportRecord("ages.txt", { history: true }), /1 other cell[^]*hunter2/);

    const colleague = await openProject({ files: { "bare.json": bare, "full.json": full } });
    await colleague.identical("full.json");
    const { verdict, differences } = await colleague.provenance.reproduce("bare.json");
    assert.deepEqual([verdict, differences[0]?.path], ["failed", "patients.csv"]);
    colleague.write("patients.csv", files["patients.csv"]);
    await colleague.identical("bare.json");
  });

  it("counts the context as data", async () => {
    const script = [cell("open('n.txt', 'w').write(str(len(context)))"), "done"];
    const { assay, provenance, write, identical } = await openProject({ script });
    await assay.run("Count it.", { context: "Ada Byron" });
    const bare = await provenance.exportRecord("n.txt");
    assert.doesNotMatch(readable(bare), /Ada Byron/);
    write("bare.json", bare);
    assert.match((await provenance.reproduce("bare.json")).warnings.join(), /used `context`.*--with-inputs/);
    write("full.json", await provenance.exportRecord("n.txt", { inputs: true }));
    await identical("full.json");
  });

  it("of version 1 is still reproduced, and one of a later version is refused", async () => {
    const record = readFileSync(join(REPOSITORY, "test", "fixtures", "records", "version-1.assay.json"), "utf8");
    const later = record.replace('"formatVersion": 1', '"formatVersion": 3');
    const { provenance } = await openProject({ files: { "old.json": record, "later.json": later } });
    const result = await provenance.reproduce("old.json", { env: makeVenv().interpreter });
    assert.equal(result.verdict, "identical", JSON.stringify(result));
    assert.match((await provenance.reproduce("later.json")).error ?? "", /formatVersion.*update this one/);
  });
});
