import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NEVER, toolsOver } from "./calling";

const EXCEL = { encoding: "windows-1252" };

async function edited(content: string | Buffer, old_text: string, new_text: string, more = {}) {
  const { workspace, text } = toolsOver({ f: content });
  await text("edit_file", { path: "f", old_text, new_text, ...more });
  return readFileSync(join(workspace, "f"));
}

describe("write_file", () => {
  it("shows its change first, and writes only when run", async () => {
    const { workspace, named } = toolsOver({});
    const prepared = await named("write_file").prepare({ path: "my études/a.txt", content: "é\n" }, NEVER);
    assert.deepEqual(prepared.change, { path: "my études/a.txt", before: null, after: "é\n" });
    assert.deepEqual(readdirSync(workspace), []);
    await prepared.run(NEVER);
    assert.equal(readFileSync(join(workspace, "my études", "a.txt"), "utf8"), "é\n");
  });

  it("does not overwrite what the user saved while it waited for approval", async () => {
    const { workspace, named } = toolsOver({ f: "old" });
    const prepared = await named("write_file").prepare({ path: "f", content: "model" }, NEVER);
    writeFileSync(join(workspace, "f"), "user");
    await assert.rejects(prepared.run(NEVER), /changed after this call/);
    assert.equal(readFileSync(join(workspace, "f"), "utf8"), "user");
  });

  it("keeps a file's mode and line endings", async () => {
    const { workspace, text } = toolsOver({ f: "a\r\n" });
    const path = join(workspace, "f");
    chmodSync(path, 0o750);
    const { mode } = statSync(path);
    await text("write_file", { path: "f", content: "b\nc\n" });
    assert.deepEqual([readFileSync(path, "utf8"), statSync(path).mode], ["b\r\nc\r\n", mode]);
  });

  it("refuses to replace a binary file, or to write a broken notebook", async () => {
    const { text } = toolsOver({ "a.xlsx": "PK\x03\x04" });
    await assert.rejects(text("write_file", { path: "a.xlsx", content: "" }), /not plain text/);
    await assert.rejects(text("write_file", { path: "n.ipynb", content: "{" }), /not be a valid notebook/);
  });
});

describe("edit_file", () => {
  it("changes the passage and no other byte", async () => {
    assert.equal(String(await edited("\ufeffa\r\nb\r\nc\nd\r\n", "a\nb", "$&\n$1")), "\ufeff$&\r\n$1\r\nc\nd\r\n");
    assert.deepEqual(await edited(Buffer.from("é=1", "latin1"), "1", "€", EXCEL), Buffer.from([0xe9, 0x3d, 0x80]));
    assert.deepEqual(await edited(Buffer.from("\ufeffab", "utf16le"), "b", "数"), Buffer.from("\ufeffa数", "utf16le"));
  });

  it("leaves alone a file that does not decode, and names the argument to set", async () => {
    const original = Buffer.from("Côte;1", "latin1");
    const { workspace, text } = toolsOver({ f: original });
    const edit = { path: "f", old_text: "1", new_text: "2" };
    await assert.rejects(text("edit_file", edit), /not valid UTF-8.*Set encoding/);
    await assert.rejects(text("edit_file", { ...edit, encoding: "ascii" }), /not valid ASCII.*Set encoding/);
    await assert.rejects(text("write_file", { path: "f", content: "" }), /Set encoding/);
    assert.deepEqual(readFileSync(join(workspace, "f")), original);
    await text("write_file", { path: "new", content: "Côte;1", ...EXCEL });
    assert.deepEqual(readFileSync(join(workspace, "new")), original);
  });

  it("needs one match, or replace_all", async () => {
    await assert.rejects(edited("a a", "b", "c"), /is not in f/);
    await assert.rejects(edited("a a", "a", "c"), /occurs 2 times/);
    assert.equal(String(await edited("a a", "a", "c", { replace_all: true })), "c c");
  });

  it("refuses a character that the encoding lacks, and a result that is too large", async () => {
    await assert.rejects(edited(Buffer.from("é=1", "latin1"), "1", "数", EXCEL), /not UTF-8/);
    await assert.rejects(edited("a".repeat(9000), "a", "b".repeat(9000), { replace_all: true }), /larger than 2.0 MB/);
  });
});
