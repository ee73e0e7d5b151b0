import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram, REPOSITORY, runProgram, SetupError } from "./programs.mjs";

/** Installs the npm packages, unless each direct dependency is there in its locked version. */
export async function ensureNodeModules() {
  const { packages } = readJson("package-lock.json");
  const outdated = Object.keys(packages[""].devDependencies).filter((name) => {
    const manifest = `node_modules/${name}/package.json`;
    return readJson(manifest)?.version !== packages[`node_modules/${name}`].version;
  });
  if (outdated.length === 0) return;

  const folder = lstatSync(join(REPOSITORY, "node_modules"), { throwIfNoEntry: false });
  if (folder?.isSymbolicLink()) {
    throw new SetupError(`node_modules is a link, and lacks ${outdated.join(", ")}. Run npm install where it leads.`);
  }
  const npm = findProgram("npm");
  if (!npm) throw new SetupError("npm is not on PATH. Install Node.js with npm.");
  console.error("Installing the npm packages");
  const command = folder ? ["install", "--no-save"] : ["ci"];
  await runProgram(npm, [...command, "--include=dev", "--ignore-scripts", "--no-audit"]);
}

function readJson(path) {
  const file = join(REPOSITORY, path);
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
}
