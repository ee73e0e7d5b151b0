// The files are written by the libraries that people use, and read by the built product.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { openAssay } from "../support/assay";

const WRITE = `
import openpyxl, pandas as pd, polars as pl, sqlite3
df = pd.DataFrame({"fips": ["02013", "48201", None], "mm": [1.5, -999, None], "day": pd.to_datetime(["2024-01-31"] * 3)})
with pd.ExcelWriter("book.xlsx") as book:
    df.to_excel(book, sheet_name="Rain", startrow=2, index=False)
    book.sheets["Rain"]["A1"] = "Rainfall by county"
    book.sheets["Rain"]["A8"] = "Source: the county"
    pd.DataFrame({2019: [1, 2], 2020: [3, "<5"]}, index=["a", "b"]).to_excel(book, sheet_name="Years")
stray = openpyxl.Workbook(); stray.active.append(["a", "b"]); stray.active.append([1, 2])
stray.active["XFD100000"] = "x"; stray.save("stray.xlsx")
df.to_parquet("pandas.parquet", row_group_size=2); df.to_feather("pandas.feather")
pl.from_pandas(df).write_parquet("polars.parquet"); pl.from_pandas(df).write_ipc("polars.arrow", compression="zstd")
db = sqlite3.connect("open.db"); db.execute("pragma journal_mode = wal")
df.to_sql('rain "mm"', db, index=False)
db.execute("create view endless as with recursive n(x) as (select 1 union all select x + 1 from n) select * from n")
db.commit()
`;

async function reader(files: Record<string, string | Buffer> = {}) {
  const { assay, server, workspace, print } = await openAssay({ files });
  async function read(path: string, more = {}) {
    server.script([{ toolCalls: [{ name: "read_file", arguments: { path, ...more } }] }, "Done."]);
    await assay.run("Look", { sessionKey: crypto.randomUUID() });
    return server.requests[1]!.last;
  }
  return { read, workspace, print };
}

const profileIn = (text: string) => text.split("\nProfile: ")[1]?.split("\n");

describe("read_file on a data file", () => {
  it("profiles Excel, Parquet, Feather and SQLite files, and leaves them as they are", async () => {
    const { read, workspace, print } = await reader();
    await print(WRITE);
    const names = readdirSync(workspace);

    const book = await read("book.xlsx");
    for (const line of [
      'An Excel workbook of 2 sheets: "Rain", "Years"',
      "The header is row 3. 3 rows of data in 3 columns.",
      'Above the table: row 1 "Rainfall by county"',
      'Below the table: row 8 "Source: the county"',
      '- "fips": digits with leading zeros, such as "02013"; 1 missing',
      '- "mm": number, -999 to 1.5; 1 missing',
      '4| "02013", 1.5, 2024-01-31',
      "The header is row 1. 2 rows of data in 3 columns.",
    ]) {
      assert.ok(book.split("\n").includes(line), `${line}\n${book}`);
    }
    assert.match(await read("stray.xlsx"), /The header is row 1\. Its first 1 row of data in 2 columns/);
    for (const path of ["pandas.parquet", "polars.parquet"]) {
      assert.match(
        await read(path),
        /3 rows in 3 columns\.\n- "fips": string; "02013" to "48201"; 1 missing\n- "mm": double; -999 to 1\.5; 1 missing\n- "day": timestamp; 2024-01-31/,
      );
    }
    for (const path of ["pandas.feather", "polars.arrow"]) {
      assert.match(
        await read(path),
        /3 rows in 3 columns\.\n- "fips": string; 1 missing\n- "mm": float; 1 missing\n- "day": timestamp$/,
      );
    }
    assert.match(
      await read("open.db"),
      /virtual tables: "endless"\n\nTable "rain \\"mm\\"": 3 rows\.\n.*\n- "mm": declared "REAL"; number, -999 to 1\.5; 1 missing/,
    );
    assert.deepEqual(readdirSync(workspace), names);

    for (const path of ["book.xlsx", "pandas.parquet", "pandas.feather"]) {
      writeFileSync(join(workspace, path), readFileSync(join(workspace, path)).subarray(0, 300));
      assert.match(await read(path), /may be damaged or incomplete/, path);
    }
  });

  it("gives a CSV's lines, and then its separator, header, types and missing values", async () => {
    const saved =
      'Rain; in mm\r\n\r\nid;day;mm;note\r\n02013;31.01.2024;1,5;"a;\r\nb"\r\n48201;01.02.2024;NA;Côte\r\n7;02.02.2024;2;\r\n';
    const { read } = await reader({
      "saved.csv": Buffer.from(saved, "latin1"),
      "bare.tsv.gz": gzipSync("1\t01/02/2024\n2\t03/04/2024\n"),
      "long.csv": `n,m\n${"1234567,7654321\n".repeat(130_000)}`,
      "broken.csv": 'a,b\n1,2\n3\n"4,5\n',
      "units.csv": "day,mm,t\n,mm,°C\n31 Jan 2024,1,2\n1 Feb 2024,3,4\nTotal,4,6\n",
      "notes.txt": "Dear all,\nthe data is late.\nRegards\n",
    });
    const text = await read("saved.csv", { encoding: "windows-1252" });
    assert.match(text, /\n1\| Rain; in mm\n2\| \n3\| id;day;mm;note\n/);
    assert.deepEqual(profileIn(text), [
      "Fields are separated by semicolons.",
      "The header is line 3. 3 rows of data in 4 columns.",
      'Above the table: line 1 "Rain  in mm"',
      '- "id": digits with leading zeros, such as "02013"',
      '- "day": date, day first, such as "31.01.2024", "01.02.2024", "02.02.2024"',
      '- "mm": number with a decimal comma, such as "1,5"; 1 missing ("NA")',
      '- "note": text, such as "a;\\nb", "Côte"; 1 missing',
    ]);
    assert.equal(profileIn(await read("saved.csv", { offset: 4 })), undefined);
    assert.match(
      await read("bare.tsv.gz"),
      /by tabs\.\nThere seems to be no header\. 2 rows[^]*either day or month first/,
    );
    assert.match(await read("long.csv"), /Its first 124,999 rows of data[^]*"m": integer, 7654321 to 7654321$/);
    assert.match(
      await read("broken.csv"),
      /A quote after line 3 is never closed[^]*Not as many fields as the header: line 3/,
    );
    assert.match(
      await read("units.csv"),
      /2 rows of data.*\nUnits.*line 2.*\nTotals.*line 5.*\n.*month's name.*\n- "mm": integer, 1 to 3\n/,
    );
    assert.equal(profileIn(await read("notes.txt")), undefined);
  });
});
