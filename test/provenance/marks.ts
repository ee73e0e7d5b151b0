import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeState } from "../../src/protocol/artifact-state";
import type { Setup } from "../support/assay";
import { openProject } from "./project";

export const TABLE = "a\n1\n2\n";
export const OTHER = "a\n1\n3\n4\n";

/** A project whose Python kernel has `save(name, value)`. */
export async function open(files: Record<string, string>, setup: Setup = {}) {
  const project = await openMarked(files, setup);
  await project.run("def save(name, value):\n    with open(name, 'w') as file: file.write(repr(value))");
  return project;
}

/** A project with the means to change its files and to check their marks. */
export async function openMarked(files: Record<string, string>, setup: Setup = {}) {
  const project = await openProject({ files, ...setup });
  const r = (code: string) => project.run(code, { language: "r" });
  const put = (path: string, content = OTHER) => {
    mkdirSync(dirname(join(project.workspace, path)), { recursive: true });
    project.write(path, content);
  };
  /** Each path must be in that state. */
  async function expect(state: string, ...paths: string[]) {
    for (const path of paths) {
      const found = await project.record(path);
      assert.equal(found.state, state, `${path} is ${describeState(found)}`);
    }
  }
  const why = async (path: string) => (await project.record(path)).reasons.map(({ detail }) => detail).join(" ");
  return { ...project, r, put, expect, why, remove: (path: string) => rmSync(join(project.workspace, path)) };
}
