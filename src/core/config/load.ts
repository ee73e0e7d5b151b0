import { resolve } from "node:path";
import { expandTilde } from "../../base/paths";
import { readConfigFile } from "./file";
import { defaultConfigPath } from "../../base/home";
import { ConfigLoadError } from "./load-error";
import { parseConfig, type LoadedConfig } from "./parse";

/** Reads the named file, which must exist, or else the default one, which need not. */
export async function loadConfig(
  path: string | undefined,
  variables: NodeJS.ProcessEnv = process.env,
): Promise<LoadedConfig> {
  const absolute =
    path === undefined ? defaultConfigPath({ ...process.env, ...variables }) : resolve(expandTilde(path));
  const file = await readConfigFile(absolute);
  if (file === null && path !== undefined) {
    throw new ConfigLoadError(absolute, `The config file ${absolute} was not found.`, {
      remedy: "Check the path, or leave it out to use the default file.",
    });
  }
  return parseConfig(file?.text ?? "", absolute, variables);
}
