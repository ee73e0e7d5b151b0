import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { InvalidArgumentError, Option } from "commander";
import type { Workbench } from "../../sdk/workbench";

/** `--version` is the program's own. */
export function versionOption(): Option {
  return new Option("--at <version>", "a version's number (default: the one on disk, else the last)").argParser(count);
}

export function count(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** A relative path starts at the workspace, unless only the current folder has such a file. */
export async function locate({ assay, workspace }: Workbench, file: string): Promise<string> {
  const inWorkspace = existsSync(resolve(workspace, file)) || (await assay.provenance.versions(file)).length > 0;
  return inWorkspace || !existsSync(file) ? file : resolve(file);
}
