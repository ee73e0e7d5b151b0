import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { declaredEncoding, decodeText } from "../../base/encoding";
import { codeOf, messageOf } from "../../base/errors";
import { expandTilde } from "../../base/paths";
import { defaultConfigPath } from "../../base/home";
import { ConfigLoadError } from "./load-error";
import { parseConfig, type LoadedConfig } from "./parse";

const MAX_BYTES = 1024 * 1024;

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

/** Null when there is no such file. */
export async function readConfigFile(path: string): Promise<{ text: string; bytes: Buffer } | null> {
  let bytes: Buffer;
  try {
    bytes = await buffer(createReadStream(path, { end: MAX_BYTES }));
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return null;
    throw new ConfigLoadError(path, `The config file ${path} cannot be read (${messageOf(error)}).`, {
      remedy: "Check that it is a file and that you may read it.",
      cause: error,
    });
  }
  if (bytes.length > MAX_BYTES) {
    throw new ConfigLoadError(path, `${path} is larger than 1 MB.`, {
      remedy: "Check that it is Assay's config file.",
    });
  }
  const text = decodeText(bytes);
  if (text === null || (declaredEncoding(bytes) === undefined && !isUtf8(bytes))) {
    throw new ConfigLoadError(path, `${path} is not UTF-8 text.`, {
      remedy: "Save it with the encoding UTF-8.",
    });
  }
  return { text, bytes };
}
