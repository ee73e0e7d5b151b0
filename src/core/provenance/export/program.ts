// Recorded cells as one program that runs without Assay, in blocks that become a notebook's cells or a script's parts.
import { readFile } from "node:fs/promises";
import type { Language } from "../../../protocol/environment";
import type { ExportFormat } from "../../../protocol/export";
import type { Cells, Contents, RecipeCell } from "../recipe/recipe";
import { beginningInIRkernel, inIPython, inPython, inR } from "./cell-code";
import { figureCheck, preparation, resultsCheck, type Expectations } from "./expectations";
import { hashSeedsOf } from "./hash-seeds";
import { Kernels } from "./kernels";
import { literal, quoted, rValue } from "./literals";
import { pythonSupport, rSupport, type Part } from "./support";

export interface Block {
  code: string;
  /** The cell that it came from. */
  cellId?: string;
  /** It raises an error, as it did the first time, and the program goes on. */
  fails?: boolean;
  /** It is no part of the analysis, and may be folded away. */
  support?: boolean;
}

export interface Program {
  language: Language;
  blocks: Block[];
}

/** A program that has both languages is in Python, and hands R's cells to one Rscript process. */
export async function programOf(
  recipe: Cells,
  contents: Contents,
  expected: Expectations,
  format: ExportFormat,
): Promise<Program> {
  const kernels = new Kernels(recipe);
  const isR = recipe.cells.every((cell) => kernels.isR(cell));
  const language = isR ? "r" : "python";
  const blocks = isR
    ? recipe.cells.map((cell) => ({
        cellId: cell.cellId,
        code: format === "notebook" ? `${beginningInIRkernel(cell)}\n${rCell(cell, kernels)}` : rCell(cell, kernels),
      }))
    : await pythonBlocks(kernels, contents, format);
  const checks = [resultsCheck(language, expected)];
  const { figure } = expected;
  if (figure) {
    const isHanded = !isR && recipe.cells.some((cell) => cell.cellId === figure.cellId && kernels.isR(cell));
    checks.unshift(isHanded ? toRscript(figureCheck("r", figure)) : figureCheck(language, figure));
  }
  const support = isR ? await rSupport() : await pythonSetup(recipe, kernels, blocks);
  const setup = { code: `${support}\n${preparation(language, expected)}`, support: true };
  return { language, blocks: [setup, ...blocks, { code: checks.join("\n") }] };
}

async function pythonSetup(recipe: Cells, kernels: Kernels, blocks: Block[]): Promise<string> {
  const { cells } = recipe;
  const hasR = cells.some((cell) => kernels.isR(cell));
  const parts: Part[] = ["cells"];
  if (kernels.areSeveral || cells.some((cell) => cell.trace.chance && !kernels.isR(cell))) parts.push("chance");
  if (kernels.areSeveral) parts.push("kernels");
  if (cells.some(({ answers }) => answers.length > 0)) parts.push("host");
  if (blocks.some(({ code }) => code.includes("_assay.magic("))) parts.push("magics");
  if (hasR) parts.push("rscript");
  const ofR = hasR ? [toRscript(await rSupport())] : [];
  return [await pythonSupport(parts, hashSeedsOf(recipe)), ...ofR, ...kernels.setup()].join("\n");
}

async function pythonBlocks(kernels: Kernels, contents: Contents, format: ExportFormat): Promise<Block[]> {
  const blocks: Block[] = [];
  const contexts = new Map<string, string>();
  const contextOf = async ({ generationId, trace: { context } }: RecipeCell): Promise<string[]> => {
    const file = context && context.sha256 !== contexts.get(generationId) ? await contents(context.sha256) : null;
    if (!context || !file) return [];
    contexts.set(generationId, context.sha256);
    const text = literal(await readFile(file, "utf8"));
    return [`_assay.reserve(context=${context.json ? `__import__("json").loads(${text})` : text})`];
  };
  const later = async (cell: RecipeCell): Promise<Block> => {
    const code = kernels.isR(cell) ? [toRscript(rCell(cell, kernels))] : [...(await contextOf(cell)), inPython(cell)];
    const given = [cell.seq, kernels.numberOf(cell.generationId), quoted(code.join("\n"))];
    return { cellId: cell.cellId, code: `_assay.later(${given.join(", ")})` };
  };

  let entered: string | undefined;
  for (const { cell, meanwhile, isApart } of kernels.turns) {
    const { cellId, generationId } = cell;
    for (const other of meanwhile) blocks.push(await later(other));
    if (kernels.isR(cell)) {
      blocks.push({ cellId, code: toRscript(rCell(cell, kernels)) });
    } else if (isApart) {
      blocks.push({ cellId, code: `${(await later(cell)).code}\n_assay.advance(${cell.seq})` });
    } else {
      const switches = kernels.areSeveral && entered !== generationId;
      entered = generationId;
      const before = [...(switches ? [`_assay.enter(${kernels.numberOf(entered)})`] : []), ...(await contextOf(cell))];
      if (before.length > 0) blocks.push({ code: before.join("\n") });
      blocks.push(
        format === "notebook"
          ? { cellId, code: inIPython(cell), fails: cell.status === "error" }
          : { cellId, code: `${inPython(cell).trimEnd()}\n_assay.end_cell()` },
      );
    }
  }
  return blocks;
}

function rCell(cell: RecipeCell, kernels: Kernels): string {
  const answers = cell.answers.map(({ method, result, error }) => ({ method, result, error }));
  return [
    ...(kernels.areSeveralInR ? [`.assay$enter(${kernels.rNumberOf(cell.generationId)})`] : []),
    ...(answers.length > 0 ? [`.assay$give_host(${rValue(answers)})`] : []),
    ...(kernels.isFirstAfterRestore(cell) ? [".assay$chance$forget()"] : []),
    inR(cell),
  ].join("\n");
}

function toRscript(code: string): string {
  return `_assay.run_r(${quoted(code)})`;
}
