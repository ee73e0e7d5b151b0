// The oracle for exports: plain Python, Rscript and Jupyter.
import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import type { Exported } from "../../src/protocol/export";
import { SCIENCE_RSCRIPT } from "./environments";
import { temporaryFolder } from "./folders";
import { SCIENCE_PYTHON } from "./toolchain";

const JUPYTER = `
import nbformat, sys
from nbclient import NotebookClient
notebook = nbformat.read(sys.argv[1], as_version=nbformat.NO_CONVERT)
nbformat.validate(notebook)
NotebookClient(notebook, startup_timeout=300).execute()`;

export async function runIn(
  cwd: string,
  { text, suffix }: Pick<Exported, "text" | "suffix">,
  { python = SCIENCE_PYTHON, variables = {} } = {},
) {
  writeFileSync(join(cwd, `export${suffix}`), text);
  const [program, ...args] = {
    ".ipynb": [SCIENCE_PYTHON, "-c", JUPYTER],
    ".py": [python],
    ".R": [SCIENCE_RSCRIPT],
  }[suffix];
  const home = temporaryFolder();
  const env = {
    ...process.env,
    ...variables,
    PATH: dirname(SCIENCE_PYTHON) + delimiter + process.env.PATH,
    IPYTHONDIR: home,
    JUPYTER_DATA_DIR: home,
  };
  const { exitCode, stderr } = await execa(program!, [...args, `export${suffix}`], { cwd, env, reject: false });
  return { exitCode, stderr };
}
