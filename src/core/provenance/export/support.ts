// The code that an export carries in place of Assay. It has a namespace of its own, since cells may use any name.
import { readFile } from "node:fs/promises";
import { assetPath } from "../../../base/assets";
import { quoted } from "./literals";

/** Rendering a figure and encoding a question must give the kernel's bytes, so those files are the kernel's own. */
const FILES = {
  cells: ["python/assay_worker/display/figures.py", "exported/cells.py", "exported/hashing.py", "exported/checks.py"],
  chance: ["exported/chance.py"],
  kernels: ["exported/kernels.py"],
  host: ["python/assay_worker/jsonable.py", "exported/host.py"],
  magics: ["exported/magics.py"],
  rscript: ["exported/rscript.py"],
};
const CHANCE_FILES = ["import_hooks", "chance/streams", "chance/libraries", "chance/processes"].map(
  (name) => `python/assay_worker/${name}.py`,
);
const ABOUT = "# Runs the cells as Assay's kernel did, and checks their results. The analysis follows it.";

export type Part = keyof typeof FILES;

export async function pythonSupport(parts: Part[], hashSeeds: number[]): Promise<string> {
  const joined = await asOneModule(parts.flatMap((part) => FILES[part]));
  return [
    ABOUT,
    '_assay = __import__("builtins")._assay = __import__("types").ModuleType("assay_export")',
    `exec(${quoted(joined)}, _assay.__dict__)`,
    ...(hashSeeds.length > 0 ? [`_assay.hash_strings_with(${hashSeeds.join(", ")})`] : []),
    ...(parts.includes("chance") ? [`_assay.use_chance(${quoted(await asOneModule(CHANCE_FILES))})`] : []),
    "_assay.start(globals())",
  ].join("\n");
}

export async function rSupport(): Promise<string> {
  const code = await read(["r/chance.R", "exported/cells.R", "exported/checks.R"]);
  const made = `local(envir = new.env(parent = baseenv()), {\n${code}environment()\n})`;
  return `${ABOUT}\nattach(name = "assay_export", warn.conflicts = FALSE, list(.assay = ${made}))`;
}

async function asOneModule(files: string[]): Promise<string> {
  const code = (await read(files)).replace(/^from (__future__|\.+\w+|assay_worker[\w.]*) import .*\n+/gm, "");
  return `from __future__ import annotations\n\n${code}`;
}

async function read(files: string[]): Promise<string> {
  const texts = files.map((file) => readFile(assetPath("src", "workers", ...file.split("/")), "utf8"));
  return (await Promise.all(texts)).join("\n\n").replaceAll("\r\n", "\n");
}
