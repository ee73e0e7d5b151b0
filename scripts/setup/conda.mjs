import { appendFileSync, existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { findProgram, REPOSITORY, runProgram } from "./programs.mjs";

export function findConda() {
  const announced = [process.env.MAMBA_EXE, process.env.CONDA_EXE].find((path) => path && existsSync(path));
  return findProgram("micromamba", "mamba", "conda") ?? announced;
}

/** Whether the prefix has a package for each spec, which is `name` or `name=version`. */
export function isInstalled({ prefix, specs }) {
  const records = join(prefix, "conda-meta");
  const packages = (existsSync(records) ? readdirSync(records) : []).map((file) => /^(.+)-(.+)-.+\.json$/.exec(file));
  return specs.every((spec) => {
    const [name, version] = spec.split("=");
    return packages.some((found) => found?.[1] === name && (!version || `${found[2]}.`.startsWith(`${version}.`)));
  });
}

/** Adds packages to a prefix. `create` is never used: it would empty .toolchain, which holds the other prefixes. */
export async function install(conda, { prefix, specs, flags = [], variables = {} }) {
  console.error(`Installing into ${relative(REPOSITORY, prefix)}: ${specs.join(" ")}`);
  mkdirSync(join(prefix, "conda-meta"), { recursive: true });
  appendFileSync(join(prefix, "conda-meta", "history"), "");
  const channel = ["--override-channels", "--channel", "conda-forge"];
  await runProgram(conda, ["install", "--yes", "--quiet", "--prefix", prefix, ...channel, ...flags, ...specs], {
    env: { ...process.env, ...variables },
  });
}
