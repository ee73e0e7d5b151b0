import assert from "node:assert/strict";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeState } from "../../src/protocol/artifact-state";
import type { Setup } from "../support/assay";
import { openProject } from "./project";

export const TABLE = "a\n1\n2\n";
export const OTHER = "a\n1\n3\n4\n";

/** A project in which to change files, and to check the states that follow. */
export async function openWithStates(files: Record<string, string>, setup: Setup = {}) {
  const project = await openProject({ files, ...setup });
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
  const why = async (path: string) => describeState(await project.record(path));
  const r = (code: string) => project.run(code, { language: "r" });
  return { ...project, r, put, expect, why, remove: (path: string) => rmSync(join(project.workspace, path)) };
}
