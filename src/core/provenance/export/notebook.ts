import type { Program } from "./program";

const KERNELS = {
  python: {
    kernelspec: { name: "python3", display_name: "Python 3", language: "python" },
    language_info: { name: "python" },
  },
  r: { kernelspec: { name: "ir", display_name: "R", language: "R" }, language_info: { name: "R" } },
};

/** In nbformat 4.5. Jupyter goes on after a cell tagged `raises-exception`. */
export function toNotebook({ language, blocks }: Program, heading: string[]): string {
  const intro = { cell_type: "raw", id: "about", metadata: {}, source: linesOf(heading.join("\n")) };
  const cells = blocks.map(({ cellId, code, fails, support }, index) => ({
    cell_type: "code",
    id: `cell-${index + 1}`,
    metadata: {
      ...(cellId !== undefined && { assay: { cellId } }),
      ...(support && { jupyter: { source_hidden: true } }),
      ...(fails && { tags: ["raises-exception"] }),
    },
    execution_count: null,
    outputs: [],
    source: linesOf(code),
  }));
  const notebook = { cells: [intro, ...cells], metadata: KERNELS[language], nbformat: 4, nbformat_minor: 5 };
  return `${JSON.stringify(notebook, null, 1)}\n`;
}

function linesOf(text: string): string[] {
  return text.split(/(?<=\n)/);
}
