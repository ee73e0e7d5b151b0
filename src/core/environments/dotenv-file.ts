// A module of its own because dotenv is CommonJS: in the bundle, `import("dotenv")` would have no named exports.
import { parse } from "dotenv";
import { decode, detectFormat } from "../../base/encoding";
import type { Variables } from "./machine";

/** Takes UTF-16 too, which PowerShell writes. A binary file declares nothing. */
export function parseDotenv(bytes: Buffer): Variables {
  const format = detectFormat(bytes);
  return format ? parse(decode(bytes, format)) : {};
}
