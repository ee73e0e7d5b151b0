import { tmpdir } from "node:os";
import { assetPath } from "../../../base/assets";
import { withHashSeed } from "../seeds";
import type { KernelProcess, Launch, LaunchRequest } from "./launcher";
import { startProcess } from "./process";

/** The arguments that start a supervisor where Assay's own files can be read. */
export function supervisorCommand(interpreter: string): string[] {
  return [interpreter, assetPath("src", "workers", "python", "main.py")];
}

export function launchLocal(request: LaunchRequest): Launch {
  const { python, workspace, scratchWorkspace, seed } = request;
  const options = { variables: withHashSeed(python.variables, seed), cwd: scratchWorkspace ?? workspace };
  return localLaunch(startProcess(supervisorCommand(python.interpreter), options), request);
}

export function localLaunch(process: KernelProcess, { workspace, scratchWorkspace }: LaunchRequest): Launch {
  const cwd = scratchWorkspace ?? workspace;
  return { process, bootstrap: false, sharesFiles: true, cwd, temporaryFolder: tmpdir() };
}
