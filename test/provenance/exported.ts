// The oracle for exports: plain Python, Rscript and Jupyter.
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import type { Exported } from "../../src/protocol/export";
import { SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { sha256 } from "./project";

const JUPYTER = `
import nbformat, sys
from nbclient import NotebookClient
notebook = nbformat.read(sys.argv[1], as_version=nbformat.NO_CONVERT)
nbformat.validate(notebook)
NotebookClient(notebook, startup_timeout=300).execute()`;

export async function runIn(cwd: string, { text, suffix }: Pick<Exported, "text" | "suffix">) {
  writeFileSync(join(cwd, `export${suffix}`), text);
  const [program, ...args] = {
    ".ipynb": [SCIENCE_PYTHON, "-c", JUPYTER],
    ".py": [SCIENCE_PYTHON],
    ".R": [SCIENCE_RSCRIPT],
  }[suffix];
  const home = temporaryFolder();
  const env = {
    ...process.env,
    PATH: dirname(SCIENCE_PYTHON) + delimiter + process.env.PATH,
    IPYTHONDIR: home,
    JUPYTER_DATA_DIR: home,
  };
  const { exitCode, stderr } = await execa(program!, [...args, `export${suffix}`], { cwd, env, reject: false });
  return { exitCode, stderr };
}

/** Runs an export in a new folder that has only the given files, and gives the hash of a file that it wrote. */
export async function runExport(exported: Exported, files: Record<string, string> = {}) {
  const cwd = temporaryFolder(files);
  const { exitCode, stderr } = await runIn(cwd, exported);
  if (exitCode !== 0) throw new Error(`The export exited with ${exitCode}: ${stderr}`);
  return (path: string) => sha256(readFileSync(join(cwd, path)));
}
