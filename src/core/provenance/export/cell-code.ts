// One recorded cell as code that runs without Assay.
import type { RecipeCell } from "../recipe/recipe";
import { linesOf, whatRan } from "../recipe/what-ran";
import { literal, quoted } from "./literals";
import { indentOf, withAdditions, type Dialect } from "./statements";

const FAILED = "# This failed, after doing some of its work.";
/** Strings and comments are matched first, so that a line inside a string is left alone. */
const LEXEMES =
  /"""[^]*?"""|'''[^]*?'''|"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'|#.*|^([ \t]*)([\w.]+(?: *, *[\w.]+)* *= *)?(!(?!=)|%{1,2}(?=[a-z]))((?:\\\n|.)*)/gm;
const CELL_MAGIC = /^(?:\s|#.*\n)*%%(bash|sh|writefile)\b(.*)\n([^]*)/;
const KEPT_MAGICS = new Set(["cd", "pwd", "env", "run"]);
/** It awaits, starts indented, or has an import that must come first. */
const NOT_FOR_A_SCRIPT = /\bawait\b|\basync (?:for|with)\b|^(?:\s*\n)?[ \t]+[^\s#]|(?:^|\n)from __future__ /;

const MAY_FAIL = "# The result does not rest on this.";
/** Indenting would change a string that goes over several lines. */
const LONG_STRING = /"""|'''|\\\r?\n/;

const R: Dialect = { seeder: ".assay$seed", tolerate: (statement) => `try({ ${MAY_FAIL}\n${statement}\n})` };
const PYTHON: Dialect = {
  seeder: "_assay.seed",
  tolerate: (statement) =>
    indentOf(statement) +
    (LONG_STRING.test(statement)
      ? `_assay.run(${quoted(withoutMagics(statement))}, failed=True)  ${MAY_FAIL}`
      : `with _assay.may_fail():  ${MAY_FAIL}\n${statement.replace(/^(?=.)/gm, "    ")}`),
};

export function inR(cell: RecipeCell): string {
  const { finished, failed, note } = partsOf(cell, R);
  return joined(finished, failed && `${FAILED}\n.assay$attempt(${literal(failed)})`, note, ".assay$end_cell()");
}

export function beginningInIRkernel({ code }: RecipeCell): string {
  const opensDevice = /\b(?:png|jpeg|tiff|bmp|svg|pdf|cairo_pdf|postscript|svglite|agg_png)\s*\(/.test(code);
  return `.assay$begin_cell(${opensDevice ? "opens_device = TRUE" : ""})`;
}

export function inPython(cell: RecipeCell): string {
  const { finished, failed, note } = partsOf(cell, PYTHON);
  const plain = withoutMagics(finished);
  return joined(
    NOT_FOR_A_SCRIPT.test(plain) ? `_assay.run(${quoted(plain)})` : plain,
    failed && `${FAILED}\n_assay.run(${quoted(withoutMagics(failed))}, failed=True)`,
    note,
  );
}

/** IPython runs the magics itself, apart from those that would change how figures are drawn. */
export function inIPython(cell: RecipeCell): string {
  const { finished, failed, note } = partsOf(cell, PYTHON);
  return joined(finished + failed, note).replace(LEXEMES, (text, indent?: string) =>
    indent !== undefined && /^\s*%(matplotlib|config)\b/.test(text) ? `${indent}pass  # ${text.trim()}` : text,
  );
}

function partsOf(cell: RecipeCell, dialect: Dialect): { finished: string; failed: string; note: string } {
  const { finished: plain, broken } = whatRan(cell);
  const finished = withAdditions(cell, plain, 1, dialect);
  if (cell.status === "error" || broken.trim() === "") {
    return {
      finished,
      failed: broken.trim() && withAdditions(cell, broken, linesOf(plain).length + 1, dialect),
      note: "",
    };
  }
  const lines = ["This was stopped before it ended, and is left out:", ...broken.trimEnd().split(/\r\n?|\n/)];
  return { finished, failed: "", note: lines.map((line) => `# ${line}`).join("\n") };
}

function joined(...parts: string[]): string {
  return parts
    .filter((part) => part.trim() !== "")
    .map((part, index, all) => (index < all.length - 1 ? part.trimEnd() : part))
    .join("\n");
}

function withoutMagics(text: string): string {
  const code = text.replaceAll("\r\n", "\n");
  const call = (...given: string[]): string => `_assay.magic(${given.map(literal).join(", ")})`;
  const [, cellMagic, line = "", body = ""] = CELL_MAGIC.exec(code) ?? [];
  if (cellMagic !== undefined) return call(cellMagic, line.trim(), body);
  const translate = (indent: string, target: string, mark: string, rest: string): string => {
    if (mark === "!") return indent + target + call(target ? "=!" : "!", rest);
    const [, name = "", argument = ""] = /^(\w+)(?:\s+(.*)|$)/.exec(rest) ?? [];
    if (mark === "%" && name === "time") return indent + target + argument;
    if (KEPT_MAGICS.has(name)) return indent + target + call(name, argument.trim());
    return `${indent}pass  # ${mark}${rest}`;
  };
  let [depth, scanned] = [0, 0];
  return code.replace(LEXEMES, (...match: [string, string?, string?, string?, string?, number?]) => {
    const [found, indent, target = "", mark = "", rest = "", offset = 0] = match;
    // Inside brackets, a line that starts with `%` goes on with an expression.
    const isMagic = (depth += nesting(code.slice(scanned, offset))) <= 0 && indent !== undefined;
    if (indent !== undefined && !isMagic) depth += nesting(found);
    scanned = offset + found.length;
    return isMagic ? translate(indent, target, mark, rest.replaceAll("\\\n", " ")) : found;
  });
}

function nesting(code: string): number {
  return code.replace(/[^([{]/g, "").length - code.replace(/[^)\]}]/g, "").length;
}
