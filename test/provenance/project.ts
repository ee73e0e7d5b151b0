import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAssay, type Setup } from "../support/assay";
import { cell, type Responder } from "../support/model-server";

export function sha256(content: string | Buffer) {
  return createHash("sha256").update(content).digest("hex");
}

/** Assay on a new workspace, with what the provenance tests do most. */
export async function openProject(setup: Setup = {}) {
  const opened = await openAssay(setup);
  const { assay, workspace } = opened;

  /** Runs a cell that must succeed. */
  async function run(code: string, options?: Parameters<typeof assay.execute>[1]) {
    const result = await assay.execute(code, options);
    assert.equal(result.status, "ok", result.error?.traceback || result.error?.message);
    return result;
  }

  async function runAll(...cells: string[]) {
    const ids: string[] = [];
    for (const code of cells) ids.push((await run(code)).cellId);
    return ids;
  }

  async function record(path: string, version?: number) {
    const found = await assay.provenance.of(path, { version });
    assert.ok(found, `${path} has no record`);
    return found;
  }

  async function identical(path: string) {
    const result = await assay.provenance.reproduce(path);
    assert.equal(result.verdict, "identical", JSON.stringify(result));
    return result;
  }

  return {
    ...opened,
    provenance: assay.provenance,
    run,
    runAll,
    record,
    identical,
    read: (path: string) => readFileSync(join(workspace, path), "utf8"),
    write: (path: string, content: string) => writeFileSync(join(workspace, path), content),
  };
}

/** A model whose agents each run the cell for the first task that their conversation names, and then say "done". */
export function children(tasks: Record<string, string>): Responder {
  return ({ messages }) => {
    if (messages.some(({ role }) => role === "assistant")) return "done";
    const asked = messages.findLast(({ role }) => role === "user")?.text ?? "";
    const code = Object.entries(tasks).find(([task]) => asked.includes(task))?.[1];
    return code === undefined ? `answer to ${asked}` : cell(code);
  };
}

/** Python that announces itself with the file `mine`, and waits for the file `theirs`. Both are outside the workspace. */
export function meet(mine: string, theirs: string) {
  return [
    "import os, time",
    `open(${JSON.stringify(mine)}, "w").close()`,
    `while not os.path.exists(${JSON.stringify(theirs)}): time.sleep(0.01)`,
  ].join("\n");
}
