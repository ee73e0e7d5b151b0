// What an export must find before it runs, and leave when it ends.
import { posix } from "node:path";
import { isInside } from "../../../base/paths";
import type { Language } from "../../../protocol/environment";
import { foldersOf } from "../archive/paths";
import type { Recipe, RecipeCell } from "../recipe/recipe";
import { literal, namedTexts } from "./literals";

/** The maps hold hashes, by path. */
export interface Expectations {
  inputs: Map<string, string>;
  /** The inputs that the cells change in place. */
  edits: Map<string, string>;
  /** Those of them whose first content is not known, as the cells left them. */
  edited: Map<string, string>;
  /** What the cells make from nothing. An earlier copy would be added to, or pass for their work. */
  made: string[];
  folders: string[];
  results: Map<string, string>;
  figure: Recipe["target"] | null;
}

/** `written` has the last hash that the cells gave each file. Without a target, all that they leave is a result. */
export function expectationsOf(
  cells: RecipeCell[],
  written: Map<string, string>,
  target?: Recipe["target"],
): Expectations {
  const read = new Map<string, string | null>();
  const [found, touched, created, left] = [new Set<string>(), new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { inputs, outputs, trace } of cells) {
    for (const { path, kind, sha256 } of inputs) {
      if (touched.has(path) || (kind !== undefined && kind !== "present")) continue;
      found.add(path);
      if (kind === undefined && !read.has(path)) read.set(path, sha256);
    }
    for (const path of trace.created ?? []) if (!touched.has(path)) created.add(path);
    for (const path of trace.deleted ?? []) left.delete(path);
    for (const path of outputs) left.add(path);
    for (const path of [...outputs, ...(trace.outside ?? [])]) touched.add(path);
  }
  const hashes = (paths: string[], from: Map<string, string | null>): Map<string, string> =>
    new Map(paths.flatMap((path) => (from.get(path) ? [[path, from.get(path) ?? ""] as const] : [])));
  const keyed = new Set(cells.flatMap(({ inputs }) => inputs.filter(({ keyId }) => keyId).map(({ path }) => path)));
  const paths = [...read.keys()].filter((path) => !keyed.has(path));
  const inPlace = paths.filter((path) => touched.has(path));
  const results = target
    ? new Map(target.kind === "file" ? [[target.path, target.sha256]] : [])
    : hashes([...left], written);
  return {
    inputs: hashes(
      paths.filter((path) => !touched.has(path)),
      read,
    ),
    edits: hashes(inPlace, read),
    edited: hashes(
      inPlace.filter((path) => read.get(path) === null),
      written,
    ),
    made: [...new Set([...created, ...results.keys()])].filter((path) => isInside(path) && !found.has(path)),
    folders: neededFolders(cells),
    results,
    figure: target?.kind === "figure" ? target : null,
  };
}

export function preparation(language: Language, { inputs, edits, edited, made, folders }: Expectations): string {
  const named = Object.entries({ inputs, edits, edited }).map(([name, map]) => `${name}=${namedTexts(language, map)}`);
  const paths = made.map(literal).join(", ");
  const isR = language === "r";
  const makeFolder = (folder: string): string =>
    isR
      ? `dir.create(${literal(folder)}, showWarnings = FALSE, recursive = TRUE)`
      : `_assay.os.makedirs(${literal(folder)}, exist_ok=True)`;
  const all = [...named, isR ? `made=c(${paths})` : `made=[${paths}]`].join(",\n  ");
  return [`${isR ? ".assay$" : "_assay."}prepare(\n  ${all}\n)`, ...folders.map(makeFolder)].join("\n");
}

export function resultsCheck(language: Language, { results }: Expectations): string {
  const about = "# Warns if a result is not the recorded one, and fails if one was not written.";
  return `${about}\n${language === "r" ? ".assay$" : "_assay."}check(${namedTexts(language, results)})`;
}

export function figureCheck(language: Language, { path, sha256 }: Recipe["target"]): string {
  const name = literal(posix.basename(path));
  return `${language === "r" ? ".assay$" : "_assay."}check_figure(${name}, ${literal(sha256)})`;
}

function neededFolders(cells: RecipeCell[]): string[] {
  const made = new Set(cells.flatMap(({ trace }) => trace.made ?? []));
  const folders = new Set(
    cells.flatMap(({ outputs, trace }) => [...outputs, ...(trace.made ?? [])].flatMap(foldersOf)),
  );
  return [...folders].filter((folder) => ![...foldersOf(folder), folder].some((outer) => made.has(outer)));
}
