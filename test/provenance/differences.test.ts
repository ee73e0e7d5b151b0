import assert from "node:assert/strict";
import { compareTables } from "../../src/core/provenance/differences/tables";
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

  it("describes a table by its columns, rows and values", () => {
    const before = 'name,n\n"a, ""b""\nc",1\nd,2\n';
    assert.equal(compareTables(before, before.replace("2", ""), ","), "1 value differs:\n  row 2, n: 2 became (empty)");
    assert.equal(
      compareTables("a,b\n1,2\n", "a,c\n1,2\n3,4\n", ","),
      "Columns removed: b.\nColumns added: c.\n1 rows became 2.",
    );
    assert.equal(compareTables("a\n1\n2\n", "a\n2\n1\n", ","), "The rows are the same, in another order.");
    assert.equal(compareTables("a,b\n1,2\n", '"a","b"\r\n1,2', ","), null);
  });
});
