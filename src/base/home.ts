import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandTilde } from "./paths";

/** The folder of the config file and of every workspace's data. */
export function assayHome(variables: NodeJS.ProcessEnv = process.env): string {
  const home = variables.ASSAY_HOME;
  return home ? resolve(expandTilde(home)) : join(homedir(), ".assay");
}

export function defaultConfigPath(variables: NodeJS.ProcessEnv = process.env): string {
  return join(assayHome(variables), "config.json");
}

/** Where `--build-env` builds. */
export function builtEnvironmentsFolder(): string {
  return join(assayHome(), "environments");
}
