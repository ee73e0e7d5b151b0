import { realpathSync } from "node:fs";
import { join } from "node:path";
import { findTool } from "../../scripts/setup/programs.mjs";

export const REPOSITORY = join(import.meta.dirname, "..", "..");

// It may be a link, which a venv could not follow from inside the sandbox.
const TOOLCHAIN = realpathSync(process.env.ASSAY_TOOLCHAIN ?? join(REPOSITORY, ".toolchain"));
const windows = process.platform === "win32";

/** A conda prefix with Python, pandas, polars, matplotlib, pyarrow, DuckDB, scikit-learn, Jupyter, R and ggplot2. */
export const SCIENCE = join(TOOLCHAIN, "science");
export const SCIENCE_PYTHON = pythonOf(SCIENCE);

/** Python 3.9 and the newest release, with no packages. */
export const TORCH_PYTHON = pythonOf(join(TOOLCHAIN, "torch"));
export const OLDEST_PYTHON = pythonOf(join(TOOLCHAIN, "python-oldest"));
export const NEWEST_PYTHON = pythonOf(join(TOOLCHAIN, "python-newest"));

/** On x64 Linux: the libraries of glibc 2.28, and a Node that runs on them. */
export const OLDEST_LINUX = join(TOOLCHAIN, "oldest-linux");

/** Has python-dotenv. */
export const TOOLS_PYTHON = pythonOf(join(TOOLCHAIN, "tools"));

/** `uv`, `pixi`, `poetry`, `ruff` or `mypy`. */
export function tool(name: string) {
  return findTool(name, TOOLCHAIN);
}

function pythonOf(prefix: string) {
  return windows ? join(prefix, "python.exe") : join(prefix, "bin", "python");
}
