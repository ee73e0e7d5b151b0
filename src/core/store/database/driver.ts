import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { assetPath } from "../../../base/assets";
import { AssayError, messageOf } from "../../../base/errors";

export type Database = Sqlite.Database;

let addon: unknown;

/** The one place that constructs a SQLite connection. */
export function connect(file: string, busyTimeoutMs: number): Database {
  addon ??= loadAddon();
  // The published types know only a path; a loaded addon is accepted too, and needs no `require` in the bundle.
  return new Sqlite(file, { timeout: busyTimeoutMs, nativeBinding: addon as string });
}

export function prebuildName(facts: { platform: string; arch: string; musl: boolean }): string {
  return `${facts.platform}${facts.musl ? "musl" : ""}-${facts.arch}.node`;
}

function loadAddon(): unknown {
  const name = prebuildName({ platform: process.platform, arch: process.arch, musl: usesMusl() });
  const shipped = assetPath("dist", "native", name);
  const file = existsSync(shipped) ? shipped : assetPath("node_modules", "better-sqlite3", "prebuilds", name);
  try {
    return createRequire(file)(file);
  } catch (error) {
    throw new AssayError(
      "store.driver",
      `SQLite (${name}) could not be loaded: ${messageOf(error).split("\n")[0] ?? ""}.`,
      {
        remedy: "Assay runs on Linux, macOS and Windows, on x64 and arm64. On one of those, install it again.",
        cause: error,
      },
    );
  }
}

function usesMusl(): boolean {
  if (process.platform !== "linux") return false;
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return existsSync("/etc/alpine-release");
  }
}
