import type { RecipeCell } from "./recipe";

/** A cell's code, cut where it stopped. */
export interface CodeThatRan {
  /** The statements that ran to their end. */
  finished: string;
  /** The statement that failed or was stopped; all of the code where that is not known. Empty for a cell that ran well. */
  broken: string;
}

/** With their endings. */
export function linesOf(code: string): string[] {
  return code === "" ? [] : code.split(/(?<=\n|\r(?!\n))/);
}

export function whatRan({ code, status, trace }: Pick<RecipeCell, "code" | "status" | "trace">): CodeThatRan {
  if (status === "ok") return { finished: code, broken: "" };
  const { stoppedAt, effects } = trace;
  const start = effects.lines?.findLast((line) => stoppedAt !== undefined && line <= stoppedAt);
  if (start === undefined) return { finished: "", broken: code };
  const end = effects.lines?.find((line) => line > start);
  const lines = linesOf(code);
  return {
    finished: lines.slice(0, start - 1).join(""),
    broken: lines.slice(start - 1, end === undefined ? undefined : end - 1).join(""),
  };
}
