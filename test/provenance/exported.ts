import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Exported } from "../../src/protocol/export";
import { runIn } from "../support/exports";
import { temporaryFolder } from "../support/folders";
import { sha256 } from "./project";

export { runIn };

/** Runs an export in a new folder that has only the given files, and gives the hash of a file that it wrote. */
export async function runExport(exported: Exported, files: Record<string, string> = {}) {
  const cwd = temporaryFolder(files);
  const { exitCode, stderr } = await runIn(cwd, exported);
  if (exitCode !== 0) throw new Error(`The export exited with ${exitCode}: ${stderr}`);
  return (path: string) => sha256(readFileSync(join(cwd, path)));
}
