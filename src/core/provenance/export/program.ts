// Recorded cells as one program that runs without Assay, in blocks that become a notebook's cells or a script's parts.
import { readFile } from "node:fs/promises";
import { assetPath } from "../../../base/assets";
import type { Language } from "../../../protocol/environment";
import { foldersOf } from "../archive/paths";
import type { Cells, Contents, RecipeCell, RecipeGeneration } from "../recipe/recipe";
import { whatRan } from "../recipe/what-ran";

export interface Block {
  /** The cell that it came from; null for what the export adds. */
  cellId: string | null;
  code: string;
  /** It failed the first time, after doing some of its work. */
  fails: boolean;
}

export interface Program {
  language: Language;
  blocks: Block[];
}

/** A program that has both languages is in Python, and hands R's cells to one Rscript process. */
export async function programOf({ cells, generations }: Cells, contents: Contents): Promise<Program> {
  const byId = new Map(generations.map((generation) => [generation.generationId, generation]));
  const isR = (cell: RecipeCell): boolean => byId.get(cell.generationId)?.language === "r";
  const language = cells.length > 0 && cells.every(isR) ? "r" : "python";
  const blocks: Block[] = [];
  const add = (code: string): number => blocks.push({ cellId: null, code, fails: false });

  const folders = neededFolders(cells);
  if (folders.length > 0) add(language === "r" ? makeFoldersInR(folders) : makeFoldersInPython(folders));
  const ordered = childrenFirst(cells);
  const spaces = new Set(cells.filter((cell) => !isR(cell)).map(({ generationId }) => generationId));
  const answers = cells.flatMap((cell) => cell.answers);
  if (answers.length > 0)
    add(`${await support("host")}\n\n_ANSWERS.extend(_json.loads(${literal(JSON.stringify(answers))}))`);
  if (spaces.size > 1) add(await support("namespaces"));
  if (language === "python" && cells.some(isR)) add(await support("rscript"));

  let space: string | undefined;
  let context: string | undefined;
  for (const cell of ordered) {
    if (!isR(cell) && spaces.size > 1 && space !== cell.generationId) {
      space = cell.generationId;
      context = undefined;
      add(enterNamespace(byId.get(space), [...byId.keys()]));
    }
    const wanted = cell.trace.context;
    const file = wanted && wanted.sha256 !== context && !isR(cell) ? await contents(wanted.sha256) : null;
    if (wanted && file) {
      const text = literal(await readFile(file, "utf8"));
      add(wanted.json ? `context = __import__("json").loads(${text})` : `context = ${text}`);
      context = wanted.sha256;
    }
    for (const block of blocksOf(cell)) {
      const handed = language === "python" && isR(cell);
      blocks.push(
        handed
          ? {
              ...block,
              code: `_run_r(${literal(block.code)}, may_fail=${block.fails ? "True" : "False"})`,
              fails: false,
            }
          : block,
      );
    }
  }
  return { language, blocks };
}

/** A JSON string is also a string in Python and in R. */
export function literal(text: string): string {
  return JSON.stringify(text);
}

function blocksOf(cell: RecipeCell): Block[] {
  const { finished, broken } = whatRan(cell);
  const { cellId, status } = cell;
  const leftOut = [
    "# This was stopped before it ended, and is left out:",
    ...broken
      .trimEnd()
      .split(/\r\n?|\n/)
      .map((line) => `# ${line}`),
  ];
  const rest =
    status === "error" ? { cellId, code: broken, fails: true } : { cellId, code: leftOut.join("\n"), fails: false };
  return [
    ...(finished.trim() === "" ? [] : [{ cellId, code: finished, fails: false }]),
    ...(broken.trim() === "" ? [] : [rest]),
  ];
}

/** A cell that read what a later-begun cell wrote had waited for it. That one goes first. */
function childrenFirst(cells: RecipeCell[]): RecipeCell[] {
  const byId = new Map(cells.map((cell) => [cell.cellId, cell]));
  const ordered = new Set<RecipeCell>();
  const visited = new Set<RecipeCell>();
  const visit = (cell: RecipeCell): void => {
    if (visited.has(cell)) return;
    visited.add(cell);
    for (const maker of cell.inputs.flatMap(({ madeBy }) => byId.get(madeBy ?? "") ?? [])) {
      if (maker.seq < cell.seq) continue;
      const theirs = cells.filter(({ generationId, seq }) => generationId === maker.generationId && seq <= maker.seq);
      theirs.forEach(visit);
    }
    ordered.add(cell);
  };
  cells.forEach(visit);
  return [...ordered];
}

function enterNamespace(generation: RecipeGeneration | undefined, ids: string[]): string {
  const number = (id: string | undefined): number => ids.indexOf(id ?? "") + 1;
  const origin = generation?.origin;
  const given =
    origin && ids.includes(origin.generationId)
      ? `, ${number(origin.generationId)}, ${JSON.stringify(origin.names)}`
      : "";
  return `_enter_kernel(${number(generation?.generationId)}${given})`;
}

function neededFolders(cells: RecipeCell[]): string[] {
  const made = new Set(cells.flatMap(({ trace }) => trace.made ?? []));
  const folders = new Set(
    cells.flatMap(({ outputs, trace }) => [...outputs, ...(trace.made ?? [])].flatMap(foldersOf)),
  );
  return [...folders].filter((folder) => ![...foldersOf(folder), folder].some((outer) => made.has(outer)));
}

function makeFoldersInPython(folders: string[]): string {
  return `import os as _os\n\nfor _folder in ${JSON.stringify(folders)}:\n    _os.makedirs(_folder, exist_ok=True)`;
}

function makeFoldersInR(folders: string[]): string {
  return folders.map((folder) => `dir.create(${literal(folder)}, showWarnings = FALSE, recursive = TRUE)`).join("\n");
}

async function support(name: "host" | "namespaces" | "rscript"): Promise<string> {
  return (await readFile(assetPath("src", "workers", "exported", `${name}.py`), "utf8")).trimEnd();
}
