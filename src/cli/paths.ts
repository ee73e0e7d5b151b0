// A relative path on the command line starts at the workspace, unless only the current folder has it.
import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import type { Embedded } from "../server/embedded";

/** An artifact counts as in the workspace also when its file is gone. */
export async function locateArtifact({ assay, client }: Embedded, file: string): Promise<string> {
  return (await assay.provenance.versions(file)).length > 0 ? file : locate(client.workspace.folder, file);
}

/** A name stays a name. */
export function locateEnvironment({ client }: Embedded, env: string): string {
  return basename(env) === env ? env : locate(client.workspace.folder, env);
}

function locate(workspace: string, path: string): string {
  return !existsSync(resolve(workspace, path)) && existsSync(path) ? resolve(path) : path;
}
