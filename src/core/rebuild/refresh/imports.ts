// Many cells are needed only for what they import. Those statements can run without the rest.
import type { Cell } from "../../../protocol/cell";
import type { CellNode, StatementNode } from "../../provenance/graph/nodes";
import { linesOf } from "../../provenance/recipe/what-ran";

const IMPORT = {
  python: /^(?:import|from)\s[^;]*$/,
  r: /^(?:suppress\w+\()*(?:library|require)\([^;{]*$/,
};

/** The top-level imports that ran well and wrote nothing, each with its code. None for a cell that has nothing else. */
export function importsOf({ statements, status }: CellNode, { code, language }: Cell): Map<StatementNode, string> {
  const lines = linesOf(code);
  const byLine = [...Map.groupBy(statements, ({ line }) => line ?? 0)];
  const imports = byLine.flatMap(([line, entries], index) => {
    const [next] = byLine[index + 1] ?? [];
    const text = lines
      .slice(line - 1, next && next - 1)
      .join("")
      .trimEnd();
    const isFinished = next !== undefined || status === "ok";
    const isImport = line > 0 && isFinished && IMPORT[language].test(text.replace(/#.*/g, ""));
    return isImport && entries.every(({ writes }) => writes.length === 0)
      ? entries.map((entry) => [entry, text] as const)
      : [];
  });
  return new Map(imports.length < statements.length ? imports : []);
}
