// Runs an export as its heading says to: without Assay, in the project's folder, on the originals of what it edits.
import { rmSync } from "node:fs";
import type { Exported } from "../../src/protocol/export";
import { runIn } from "../support/exports";
import type { World } from "./world";

export async function runExport(exported: Exported, today: World, path: string) {
  const copy = today.copy();
  for (const [each, original] of today.originals) if (original || each === path) copy.write(each, original);
  try {
    const options = { python: today.runtime.python, variables: copy.variables };
    return { ...(await runIn(copy.folder, runnable(exported), options)), bytes: copy.read(path) };
  } finally {
    rmSync(copy.folder, { recursive: true });
  }
}

/** The toolchain's Jupyter has no kernel for R, so Rscript gets the cells of such a notebook. */
function runnable(exported: Exported): Pick<Exported, "text" | "suffix"> {
  if (exported.suffix !== ".ipynb") return exported;
  const notebook: { metadata: { kernelspec: { name: string } }; cells: { cell_type: string; source: string[] }[] } =
    JSON.parse(exported.text);
  if (notebook.metadata.kernelspec.name !== "ir") return exported;
  const code = notebook.cells.filter((cell) => cell.cell_type === "code").map(({ source }) => [source].flat().join(""));
  return { text: code.join("\n"), suffix: ".R" };
}
