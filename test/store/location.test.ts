import assert from "node:assert/strict";
import { cpSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { adoptSessions } from "../../src/core/store/location/data-folder";
import { classifyFilesystem } from "../../src/core/store/location/filesystem";
import { temporaryFolder } from "../support/folders";
import { visit } from "./notes";

async function usedWorkspace() {
  const [home, workspace] = [temporaryFolder(), join(temporaryFolder(), "数据 (1)")];
  mkdirSync(workspace);
  const { folder } = await visit({ home, workspace }, "mine");
  return { home, workspace, folder, elsewhere: join(temporaryFolder(), basename(workspace)) };
}

describe("a workspace's data", () => {
  it("follows the folder when it is renamed, and not to a new folder of the old name", async () => {
    const { home, workspace } = await usedWorkspace();
    const moved = join(temporaryFolder(), "renamed");
    renameSync(workspace, moved);
    mkdirSync(workspace);
    assert.deepEqual((await visit({ home, workspace })).notes, []);
    assert.deepEqual((await visit({ home, workspace: moved })).notes, ["mine"]);
  });

  it("is the same through a link", async () => {
    const { home, workspace, elsewhere } = await usedWorkspace();
    symlinkSync(workspace, elsewhere, "junction");
    assert.deepEqual((await visit({ home, workspace: elsewhere })).notes, ["mine"]);
  });

  it("stays with the original when the folder is copied", async () => {
    const { home, workspace, elsewhere } = await usedWorkspace();
    cpSync(workspace, elsewhere, { recursive: true });
    assert.deepEqual((await visit({ home, workspace: elsewhere })).notes, []);
    await assert.rejects(adoptSessions({ home, workspace: elsewhere, from: workspace }), { code: "usage.adopt" });
    assert.deepEqual((await visit({ home, workspace })).notes, ["mine"]);
  });

  it("is offered after a move to another disk, and adopting it can be undone", async () => {
    const { home, workspace, folder, elsewhere } = await usedWorkspace();
    cpSync(workspace, elsewhere, { recursive: true });
    rmSync(workspace, { recursive: true });
    const place = { home, workspace: elsewhere };
    assert.ok((await visit(place, "new")).notices[0].includes(`assay sessions adopt ${basename(folder)}`));
    const { replaced } = await adoptSessions({ ...place, from: workspace });
    assert.deepEqual((await visit(place)).notes, ["mine"]);
    await adoptSessions({ ...place, from: basename(replaced!) });
    assert.deepEqual((await visit(place)).notes, ["new"]);
  });

  it("can be adopted when the record of its workspace is damaged", async () => {
    const { home, workspace, folder } = await usedWorkspace();
    writeFileSync(join(folder, "workspace.json"), "{");
    await adoptSessions({ home, workspace, from: basename(folder) });
    assert.deepEqual((await visit({ home, workspace })).notes, ["mine"]);
  });

  it("is not made for a folder that does not exist", async () => {
    const home = temporaryFolder();
    await assert.rejects(visit({ home, workspace: join(home, "absent") }), { code: "usage.workspace" });
  });
});

describe("telling a network filesystem", () => {
  it("goes by the type on Linux", () => {
    const [ext4, nfs, lustre, cifs] = [0xef53, 0x6969, 0x0bd00bd0, 0xff534d42];
    const found = [ext4, nfs, lustre, cifs].map((magic) => classifyFilesystem({ platform: "linux", magic }).network);
    assert.deepEqual(found, [false, true, true, true]);
  });

  it("goes by the path on Windows", () => {
    const paths = ["C:\\Users\\a", "\\\\?\\C:\\a", "\\\\server\\share", "\\\\?\\UNC\\server\\share"];
    const found = paths.map((path) => classifyFilesystem({ platform: "win32", path }).network);
    assert.deepEqual(found, [false, false, true, true]);
  });

  it("goes by the deepest mount on macOS", () => {
    const mountOutput = "/dev/disk3 on / (apfs, local, journaled)\nlab:/home on /Volumes/my lab (nfs, nodev)\n";
    const paths = ["/Users/a", "/Volumes/my lab/a", "/Volumes/my lab2"];
    const found = paths.map((path) => classifyFilesystem({ platform: "other", path, mountOutput }).network);
    assert.deepEqual(found, [false, true, false]);
  });
});
