import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SCIENCE } from "../support/toolchain";

/** A real interpreter of its own at this path, with the toolchain's standard library. It runs `onStart` first. */
export function copyPython(path: string, onStart = "") {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true });
  copyFileSync(join(SCIENCE, "python.exe"), path);
  const libraries = readdirSync(SCIENCE).filter((name) => /^(python3\d*|vcruntime.*|zlib)\.dll$/.test(name));
  for (const name of libraries) copyFileSync(join(SCIENCE, name), join(folder, name));
  const dlls = `import os; os.add_dll_directory(${JSON.stringify(join(SCIENCE, "Library", "bin"))})`;
  writeFileSync(join(folder, "sitecustomize.py"), `${dlls}\n${onStart}`);
  const searched = [".", join(SCIENCE, "Lib"), join(SCIENCE, "DLLs"), "import site"];
  writeFileSync(path.replace(/\.exe$/, "._pth"), searched.join("\n"));
  return path;
}
