import assert from "node:assert/strict";
import { readdirSync, symlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { OutsideWorkspaceError } from "../../src/core/tools/tool";
import { temporaryFolder } from "../support/folders";
import { NEVER, setVariables, toolsOver } from "./calling";

describe("the file tools' confinement", () => {
  it("refuses every way to name a file outside", async () => {
    const outside = temporaryFolder({ "a.csv": "private" });
    const { workspace, text } = toolsOver({});
    symlinkSync(outside, join(workspace, "link"), "junction");
    symlinkSync(join(outside, "new"), join(workspace, "dangling"));
    const sibling = `${workspace}-sibling/a.csv`;
    for (const path of [join(outside, "a.csv"), relative(workspace, outside), "link/a.csv", "dangling", sibling]) {
      await assert.rejects(text("read_file", { path }), OutsideWorkspaceError);
      await assert.rejects(text("list_dir", { path }), OutsideWorkspaceError);
      await assert.rejects(text("grep", { path, pattern: "." }), OutsideWorkspaceError);
      await assert.rejects(text("write_file", { path, content: "" }), OutsideWorkspaceError);
      await assert.rejects(text("edit_file", { path, old_text: "p", new_text: "" }), OutsideWorkspaceError);
    }
    assert.match(await text("grep", { pattern: "private" }), /^No matches.*\n.*1 linked from outside/);
    assert.deepEqual(readdirSync(outside), ["a.csv"]);
  });

  it("offers the folder behind a link, which counts as soon as it is added", async () => {
    const [outside, folders] = [temporaryFolder({ "a.csv": "1" }), [] as string[]];
    const { workspace, text } = toolsOver({}, { dataFolders: () => folders });
    symlinkSync(outside, join(workspace, "raw"), "junction");
    await assert.rejects(text("read_file", { path: "raw/a.csv" }), { folder: outside });
    folders.push(outside);
    assert.match(await text("read_file", { path: "raw/a.csv" }), /^raw\/a\.csv.*\n1\| 1$/);
  });

  it("looks again after approval, when a folder may have become a link", async () => {
    const outside = temporaryFolder();
    const { workspace, named } = toolsOver({});
    const prepared = await named("write_file").prepare({ path: "out/a", content: "x" }, NEVER);
    symlinkSync(outside, join(workspace, "out"), "junction");
    await assert.rejects(prepared.run(NEVER), OutsideWorkspaceError);
    assert.deepEqual(readdirSync(outside), []);
  });

  it("skips .env and key files, under any name", async () => {
    const names = [".env", "d/.ENV.local", "prod.env", "id_ed25519", "a.pem", ".aws/config", ".Renviron"];
    const { workspace, text } = toolsOver({
      ...Object.fromEntries(names.map((name) => [name, "TOKEN=1"])),
      "notes.txt": "-----BEGIN OPENSSH PRIVATE KEY-----\nTOKEN",
      ".env.example": "TOKEN=",
    });
    symlinkSync(join(workspace, ".env"), join(workspace, "plain.txt"));
    for (const path of [...names, "notes.txt", "plain.txt"]) {
      await assert.rejects(text("read_file", { path }), { code: "tool.secret" });
      await assert.rejects(text("read_file", { path, encoding: "utf-16le" }), { code: "tool.secret" });
      await assert.rejects(text("write_file", { path, content: "" }), { code: "tool.secret" });
    }
    assert.match(await text("grep", { pattern: "TOKEN" }), /^\.env\.example:1: TOKEN=\n\[Not searched: 9 /);
    assert.doesNotMatch(await text("list_dir", { depth: 3 }), /pem|prod|local/);
  });

  it("keeps Assay's own config closed when the workspace holds it", async () => {
    const { workspace, text } = toolsOver({ "home/config.json": "{}" });
    setVariables({ ASSAY_HOME: join(workspace, "home") });
    await assert.rejects(text("read_file", { path: "home/config.json" }), { code: "tool.secret" });
    await assert.rejects(text("write_file", { path: "home/config.json", content: "" }), { code: "tool.secret" });
  });

  it("obeys the sandbox's rules", async () => {
    const [workspace, data] = [temporaryFolder({ "closed/a": "", ".git/config": "" }), temporaryFolder({ a: "1" })];
    const protect = { unreadable: [join(workspace, "closed")], unwritable: [join(workspace, ".git", "config")] };
    const { text } = toolsOver({}, { workspace, protect, dataFolders: () => [data] });
    await assert.rejects(text("read_file", { path: "closed/a" }), { code: "tool.protected" });
    for (const path of [".git/config", ".GIT/config", join(data, "a")]) {
      await assert.rejects(text("write_file", { path, content: "" }), { code: "tool.protected" });
    }
    assert.match(await text("read_file", { path: join(data, "a") }), /1\| 1/);
    assert.match(await text("write_file", { path: "a", content: "" }), /created/);
  });

  it("gets out of a loop of links", async () => {
    const { workspace, text } = toolsOver({ "d/a": "x" });
    symlinkSync(workspace, join(workspace, "d", "up"), "junction");
    symlinkSync("self", join(workspace, "self"));
    assert.equal(await text("grep", { pattern: "x" }), "d/a:1: x");
    await assert.rejects(text("read_file", { path: "self" }), /loop of symbolic links/);
  });
});
