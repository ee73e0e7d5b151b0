import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";
import { assetPath } from "../../../base/assets";
import type { Driver } from "./connection";

/** Loads the addon that ships for this platform. Nothing is compiled. */
export function loadBetterSqlite(): Driver {
  const name = prebuildName({ platform: process.platform, arch: process.arch, musl: usesMusl() });
  const shipped = assetPath("dist", "native", name);
  const file = existsSync(shipped) ? shipped : assetPath("node_modules", "better-sqlite3", "prebuilds", name);
  // The published types know only a path; a loaded addon is accepted too, and needs no `require` in the bundle.
  const nativeBinding = createRequire(file)(file) as string;
  return (path, timeout) => new Sqlite(path, { timeout, nativeBinding });
}

export function prebuildName(facts: { platform: string; arch: string; musl: boolean }): string {
  return `${facts.platform}${facts.musl ? "musl" : ""}-${facts.arch}.node`;
}

function usesMusl(): boolean {
  if (process.platform !== "linux") return false;
  try {
    return readFileSync("/proc/self/maps", "latin1").includes("/ld-musl-");
  } catch {
    return existsSync("/etc/alpine-release");
  }
}
