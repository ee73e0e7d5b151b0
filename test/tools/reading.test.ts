import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { listProjectFiles } from "../../src/core/tools/files/project-files";
import { splitLines } from "../../src/core/tools/files/open-file";
import { temporaryFolder } from "../support/folders";
import { seeded } from "../support/seeded";
import { REPOSITORY } from "../support/toolchain";
import { call, toolsOver } from "./calling";

const read = (content: string | Buffer, args = {}, path = "f") =>
  toolsOver({ [path]: content }).text("read_file", { path, ...args });
const numbered = (count: number, name: (index: number) => string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [name(index), "x"]));

const listDataFiles = async (workspace: string) => (await listProjectFiles(workspace)).dataFiles;

describe("read_file", () => {
  it("shows what decides how a table parses", async () => {
    assert.equal(
      await read("\ufeffa;b\r\n1\u00a0000;2\r\n"),
      "f: 18 B, UTF-8 with a byte order mark, CRLF line endings\n1| a;b\n2| 1<U+00A0>000;2",
    );
  });

  it("decodes what a file declares, or what it is told", async () => {
    assert.match(await read(Buffer.from("\ufeffannée\t1\n", "utf16le")), /UTF-16LE.*\n1\| année\t1$/);
    assert.match(await read(Buffer.from("\ufeffé", "utf16le").swap16(), { encoding: "latin1" }), /UTF-16BE.*\n1\| é$/);
    assert.match(
      await read(Buffer.from("année\t1\n", "utf16le"), { encoding: "utf-16le" }),
      /UTF-16LE.*\n1\| année\t1$/,
    );
    assert.match(await read(Buffer.from([0xe9, 0x20, 0x80]), { encoding: "cp1252" }), /CP1252\n1\| é €$/);
    assert.match(await read(Buffer.from([0x89, 0x4a]), { encoding: "shift_jis" }), /\n1\| 雨$/);
  });

  it("names the argument to set when bytes do not decode, wherever they are", async () => {
    const excel = Buffer.from("site;mm\nCôte;1\n", "latin1");
    assert.match(await read(excel), /not valid UTF-8.*\n2\| C\ufffdte;1\n.*Set encoding.*windows-1252/s);
    assert.match(await read(excel, { limit: 1 }), /Set encoding/);
    assert.match(await read(Buffer.concat([Buffer.alloc(300_000, "\n"), excel]), { offset: 300_001 }), /Set encoding/);
    assert.match(await read(Buffer.from("année\t1\n", "utf16le")), /binary\n.*set encoding/);
    assert.doesNotMatch(await read(`a${"é".repeat(200_000)}`), /not valid/);
    assert.match(await read("\ufffd"), /^f: 3 B, UTF-8\n/);
    for (const encoding of ["klingon", "base64", "hex"])
      await assert.rejects(read("a", { encoding }), /no text encoding/);
  });

  it("pages, and cuts long lines", async () => {
    assert.match(await read("a\nb\nc\nd\n", { offset: 2, limit: 2 }), /2\| b\n3\| c\n.*2 to 3 of 4.*offset 4/);
    assert.match(await read("a\n", { offset: 9 }), /ends at line 1/);
    assert.match(await read("", { limit: null }), /is empty/);
    assert.match(await read(`${"x".repeat(3_000_000)}\nend`), /x… \[2998000 more characters\]\n2\| end$/);
    assert.ok((await read(`${"x".repeat(500)}\n`.repeat(5000), { limit: 5000 })).length < 23_000);
  });

  it("names a binary format by its bytes", async () => {
    assert.match(await read(Buffer.from("PK\x03\x04\0\0"), {}, "really.csv"), /zip archive.*in a cell/);
  });

  it("gives an image as an image, unless it is cut short", async () => {
    const png = readFileSync(join(REPOSITORY, "media", "icon.png"));
    const { images } = await call(toolsOver({ "a.png": png }).named("read_file"), { path: "a.png" });
    assert.deepEqual(images, [{ mimeType: "image/png", data: png.toString("base64") }]);
    assert.match(await read(png.subarray(0, 100)), /damaged or incomplete/);
  });

  it("shows a notebook as cells, without its pictures", async () => {
    const outputs = [{ data: { "text/plain": ["2"], "image/png": "AAAA" } }];
    const text = await read(
      JSON.stringify({ cells: [{ cell_type: "code", source: ["1+1"], outputs }] }),
      {},
      "n.ipynb",
    );
    assert.match(text, /notebook of 1 cell[^]*1\+1[^]*2 \[not shown: image\/png\]/);
  });

  it("tells the model how to repair a call", async () => {
    const { text } = toolsOver({ "d/a": "" });
    await assert.rejects(text("read_file", { file: "a" }), /It takes: path, offset/);
    await assert.rejects(text("read_file", { path: "b" }), /b does not exist.*list_dir/);
    await assert.rejects(text("read_file", { path: "d" }), /d is a folder/);
    await assert.rejects(text("read_file", { path: "a\0" }), /NUL/);
  });

  it("finds the same lines however the text is cut into chunks", async () => {
    const chunks = fc.array(fc.string({ unit: fc.constantFrom("a", "\r", "\n"), maxLength: 5 }));
    const property = fc.asyncProperty(chunks, async (parts) => {
      const lines: string[] = [];
      for await (const batch of splitLines(parts, 1000)) lines.push(...batch.map(({ text }) => text));
      const expected = parts.join("").split(/\r\n?|\n/);
      assert.deepEqual(lines, expected.at(-1) === "" ? expected.slice(0, -1) : expected);
    });
    await fc.assert(property, seeded(300));
  });
});

describe("list_dir", () => {
  it("lists in natural order, and enters no environment or cache", async () => {
    const { text } = toolsOver({ "r10.csv": "", "r2.csv": "ab", "d/x": "", "env/pyvenv.cfg": "", ".git/HEAD": "" });
    const expected = [".git/", "d/", "env/", "r2.csv (2 B)", "r10.csv (0 B)", "d/x (0 B)"];
    assert.deepEqual((await text("list_dir", { depth: 2 })).split("\n"), expected);
  });

  it("says when there is more", async () => {
    const lines = (await toolsOver(numbered(301, String)).text("list_dir", {})).split("\n");
    assert.deepEqual([lines.length, lines.at(-1)], [301, "[There is more. List a subfolder, or use a cell.]"]);
  });
});

describe("grep", () => {
  const files = { "a.csv": "x\r\nRain (mm)\r\n", "d/b.txt": Buffer.from("\ufeffrain\n", "utf16le"), bin: "rain\0\0\0" };

  it("searches text in any encoding, and says what it left out", async () => {
    assert.equal(
      await toolsOver(files).text("grep", { pattern: "(?i)^rain" }),
      "a.csv:2: Rain (mm)\nd/b.txt:1: rain\n[Not searched: 1 binary.]",
    );
  });

  it("takes plain text and a glob", async () => {
    const { text } = toolsOver(files);
    assert.equal(await text("grep", { pattern: "n (m", literal: true, glob: "*.{csv,tsv}" }), "a.csv:2: Rain (mm)");
    await assert.rejects(text("grep", { pattern: "n (m" }), /set literal to true/);
  });

  it("says which files it could not decode, and searches them when told how", async () => {
    const { text } = toolsOver({ "a.csv": Buffer.from("Côte\n", "latin1") });
    assert.match(await text("grep", { pattern: "Côte" }), /^No matches\.\n.* a\.csv did not decode.*Set encoding/);
    assert.equal(await text("grep", { pattern: "Côte", encoding: "windows-1252" }), "a.csv:1: Côte");
    await assert.rejects(text("grep", { pattern: "C", encoding: "klingon" }), /no text encoding/);
  });

  it("reads a glob as a shell does, from any folder down", async () => {
    const names = [".h/a.CSV", "c++.txt", "d/b.csv", "d/e/b1.csv", "data (1).csv", "données.tsv"];
    const outside = temporaryFolder({ "far.csv": "x" });
    const { text } = toolsOver(
      numbered(names.length, (index) => names[index]!),
      { dataFolders: () => [outside] },
    );
    const found = async (glob: string, path = ".") =>
      (await text("grep", { pattern: "x", glob, path })).replaceAll(":1: x", "").split("\n").sort();
    const expected = {
      "*.csv": [".h/a.CSV", "d/b.csv", "d/e/b1.csv", "data (1).csv"],
      "./d/*.csv": ["d/b.csv"],
      "d/**": ["d/b.csv", "d/e/b1.csv"],
      "**/b?.csv": ["d/e/b1.csv"],
      "[!a].csv": ["d/b.csv"],
      "data (1).csv": ["data (1).csv"],
      "{c++,donn?es}.*": ["c++.txt", "données.tsv"],
      "[{": ["No matches."],
    };
    for (const [glob, paths] of Object.entries(expected)) assert.deepEqual(await found(glob), paths, glob);
    assert.match(String(await found("*.csv", outside)), /far\.csv$/);
  });

  it("bounds its matches", async () => {
    const lines = (await toolsOver({ a: "x\n".repeat(500) }).text("grep", { pattern: "x", path: "a" })).split("\n");
    assert.deepEqual([lines.length, lines.at(-1)], [101, "[a has more matches.]"]);
  });

  it("can be stopped inside a pattern that backtracks for ever", async () => {
    const grep = toolsOver({ a: `${"a".repeat(80)}!` }).named("grep");
    const prepared = await grep.prepare({ pattern: "(a+)+$" }, new AbortController().signal);
    await assert.rejects(prepared.run(AbortSignal.timeout(300)), { name: "TimeoutError" });
  });
});

describe("the survey of a workspace", () => {
  it("names data files only, shallowest first", async () => {
    const others = { "package.json": "", "a.py": "", "secrets.json": "", ".cache/a.csv": "", "v/pyvenv.cfg": "" };
    const workspace = temporaryFolder({
      ...others,
      "v/lib.csv": "",
      "d/数据.csv.gz": "",
      "z.parquet": "x".repeat(1500),
    });
    assert.equal(await listDataFiles(workspace), "z.parquet (1.5 kB)\nd/数据.csv.gz (0 B)");
    assert.equal(await listDataFiles(temporaryFolder()), "No data files were found.");
  });

  it("does not let one folder crowd out the rest", async () => {
    const survey = await listDataFiles(temporaryFolder({ ...numbered(100, (i) => `a/${i}.csv`), "b/key.csv": "" }));
    assert.match(survey, /b\/key\.csv.*\n\(and 80 more data files/);
  });
});
