// What a record holds, for whoever is about to send it to someone.
import { counted } from "../../../base/text";
import type { Recipe } from "./recipe";

/** One line for each thing. `has` says whether the bytes with a hash are in the record. */
export function holdingsOf({ target, cells }: Recipe, has: (sha256: string) => boolean): string[] {
  const others = cells.filter(({ needed }) => !needed).length;
  const answers = cells.flatMap((cell) => cell.answers).length;
  const contexts = cells.flatMap(({ trace }) => trace.context?.sha256 ?? []);
  const files = cells.flatMap(({ inputs }) => inputs).filter(({ kind, madeBy }) => !kind && !madeBy);
  const inputs = files.map(({ path, sha256, superseded }) =>
    sha256 !== null && has(sha256)
      ? `The content of the input ${path}${superseded ? ", as it was before a cell changed it" : ""}.`
      : `The name${sha256 === null ? "" : " and hash"} of the input ${path}, without its content.`,
  );
  const lines = [
    has(target.sha256) ? `The content of the result, ${target.path}.` : `The hash of the result, ${target.path}.`,
    `The code of ${counted(cells.length - others, "cell")} that made it.`,
    others > 0 && `The code of ${counted(others, "other cell")} that ran before it.`,
    answers > 0 && `${counted(answers, "answer")} from a model, a child or another call of host.`,
    ...contexts.map((sha256) =>
      has(sha256) ? "The run's context." : "The hash of the run's context, without its text.",
    ),
    ...inputs,
    "The names of packages, of the session, and of the files and folders that the cells used, listed or ran in.",
  ];
  return [...new Set(lines.filter((line) => line !== false))];
}
