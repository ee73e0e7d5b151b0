import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { declaredEncoding, decodeText } from "../../base/encoding";
import { codeOf, messageOf } from "../../base/errors";
import { ConfigLoadError } from "./load-error";

const MAX_BYTES = 1024 * 1024;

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
