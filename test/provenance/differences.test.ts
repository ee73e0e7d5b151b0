import assert from "node:assert/strict";
import { join } from "node:path";
import { compareContents } from "../../src/core/provenance/differences/contents";
import { temporaryFolder } from "../support/folders";
import { openProject } from "./project";

const SAVE_ALL = `
import gzip, os, zipfile
import matplotlib.pyplot as plt

def save(year, height):
    os.environ['SOURCE_DATE_EPOCH'] = str((year - 1970) * 366 * 86400)
    figure, axes = plt.subplots(figsize=(2, height))
    axes.plot([0, 1], 'o-')
    for suffix in ('pdf', 'svg'): figure.savefig(f'out.{suffix}')
    figure.savefig('out.png', metadata={'Creation Time': str(year)})
    plt.close(figure)
    with gzip.GzipFile('out.gz', 'wb', mtime=year) as packed: packed.write(bytes([height]))
    with zipfile.ZipFile('out.xlsx', 'w') as book:
        parts = {'xl/sheet1.xml': f'<v>{height}</v>', 'docProps/core.xml': f'<created>{year}-01-01T10:00:00Z</created>'}
        for name, text in parts.items(): book.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), text, zipfile.ZIP_DEFLATED)
`;

describe("differences", () => {
  it("tells a changed timestamp from changed content", async () => {
    const { runAll, provenance } = await openProject();
    await runAll(SAVE_ALL, "save(2020, 2)", "save(2021, 2)", "save(2021, 3)");
    const compare = (path: string, version: number) =>
      provenance.compare({ path, version }, { path, version: version + 1 });
    const changed = { pdf: "bytes", svg: "image", png: "image", gz: "bytes", xlsx: "bytes" };
    for (const [suffix, kind] of Object.entries(changed)) {
      const kinds = [await compare(`out.${suffix}`, 1), await compare(`out.${suffix}`, 2)].map((found) => found?.kind);
      assert.deepEqual(kinds, ["timestamp", kind], suffix);
    }
    assert.match((await compare("out.png", 2))?.detail ?? "", /200×200 pixels became 200×300/);
  });

  it("describes a table by its columns, rows and values", async () => {
    const before = 'name,n\n"a, ""b""\nc",1\nd,2\n';
    assert.equal(await tableChange(before, before.replace("2", "")), "1 value differs:\n  row 2, n: 2 became (empty)");
    assert.equal(
      await tableChange("a,b\n1,2\n", "a,c\n1,2\n3,4\n"),
      "Columns removed: b.\nColumns added: c.\n1 row became 2.",
    );
    assert.equal(await tableChange("a\n1\n2\n", "a\n2\n1\n"), "The rows are the same, in another order.");
    assert.equal(await tableChange("a,b\n1,2\n", '"a","b"\r\n1,2'), null);
  });

  it("reads a table as Excel saves it, and makes no claim of one that it cannot read", async () => {
    const excel = (rain: string) => `\ufeffsite;"rain, mm"\r\nOslo;${rain}\r\n\r\n`;
    assert.equal(await tableChange(excel("1,5"), excel("1,7")), "1 value differs:\n  row 1, rain, mm: 1,5 became 1,7");
    const legacy = (row: string) => Buffer.from(`site,n\n${row}\n`, "latin1");
    assert.match((await tableChange(legacy("é,1"), legacy("è,2"))) ?? "", /1 became 2\n.*not UTF-8.*not compared/);
    assert.equal(await tableChange("Rainfall\na,b\n1,2\n", "Rainfall\na,b\n3,4\n"), null);
    assert.equal(await tableChange('a,b\n1,"2\n', 'a,b\n3,"2\n'), null);
  });
});

/** Null when the two are compared as text. */
async function tableChange(before: string | Buffer, after: string | Buffer) {
  const folder = temporaryFolder({ before, after });
  const content = (name: string) => ({ sha256: name, file: join(folder, name) });
  const { kind, detail } = await compareContents("rain.csv", content("before"), content("after"));
  return kind === "table" ? detail : null;
}
