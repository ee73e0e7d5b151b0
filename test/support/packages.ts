// Checks of an installed package, which hold for the VSIX and for npm's alike.
import assert from "node:assert/strict";
import { existsSync, globSync, statSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { temporaryFolder } from "./folders";
import { REPOSITORY } from "./toolchain";

export interface LazyModule {
  file: string;
  source: string;
  exports: string[];
}

/** dist/manifest.json, in which the build lists what each of its entries loads late. */
export interface Manifest {
  lazy: Record<string, LazyModule[]>;
}

export function lazyModulesOf({ lazy }: Manifest, entries: RegExp) {
  const modules = Object.entries(lazy).flatMap(([entry, loaded]) => (entries.test(entry) ? loaded : []));
  assert.ok(modules.length > 0, `The build lists nothing that ${entries} loads late.`);
  return [...new Map(modules.map((module) => [module.file, module])).values()];
}

/**
 * The source of a function that loads modules from the address of dist/, and resolves to what went wrong. A name that
 * was taken from a CommonJS library that lacks it is undefined, which no compiler sees.
 */
export const LOAD_ALL = `async (base, modules) => {
  const faults = [];
  for (const { file, source, exports } of modules) {
    try {
      const loaded = await import(base + "/" + file);
      for (const name of exports) if (loaded[name] === undefined) faults.push(source + " has no " + name);
    } catch (error) {
      faults.push(source + " did not load: " + error);
    }
  }
  return faults;
}`;

/** In a process of its own, far from this checkout's node_modules. */
export async function assertLoadInNode(installed: string, manifest: Manifest) {
  const args = [pathToFileURL(join(installed, "dist")).href, lazyModulesOf(manifest, /^(?!extension|internals)[^/]+$/)];
  const input = `console.log(JSON.stringify(await (${LOAD_ALL})(...${JSON.stringify(args)})))`;
  const { stdout, stderr } = await execa(process.execPath, ["--input-type=module"], { input, cwd: temporaryFolder() });
  assert.deepEqual([JSON.parse(stdout), stderr], [[], ""]);
}

/** The workers are read from the package when they are needed, so no build notices one that is left out. */
export function assertComplete(installed: string) {
  const workers = globSync("src/workers/**", { cwd: REPOSITORY }).filter(
    (path) => !/__pycache__|\.d\.m?ts$/.test(path) && statSync(join(REPOSITORY, path)).isFile(),
  );
  const isThere = (path: string) => existsSync(join(installed, path));
  assert.ok(workers.length > 0);
  assert.deepEqual(
    workers.filter((path) => !isThere(path)),
    [],
  );
  assert.deepEqual(["dist/internals.js", "dist/manifest.json", "test"].filter(isThere), []);
}
