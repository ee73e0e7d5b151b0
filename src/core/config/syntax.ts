import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { ConfigLoadError } from "./load-error";

const MAX_DEPTH = 64;

const FIXES: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'Put keys and text in straight double quotes ("), and start comments with //.',
  InvalidNumberFormat: "Write the number with digits and a decimal point only.",
  UnexpectedEndOfNumber: "Write the number with digits and a decimal point only.",
  PropertyNameExpected: "A key in double quotes is expected here.",
  ValueExpected: "A value is expected here.",
  ColonExpected: "Add a colon after the key.",
  CommaExpected: "Add a comma before this.",
  CloseBraceExpected: "Add the closing }.",
  CloseBracketExpected: "Add the closing ].",
  EndOfFileExpected: "Remove what follows the closing }, or a } too many before it.",
  UnexpectedEndOfComment: "Close the comment with */.",
  UnexpectedEndOfString: "Close the text with a double quote on the same line.",
  InvalidEscapeCharacter: "Write each backslash twice, or use / in paths.",
  InvalidUnicode: "Write each backslash twice, or use / in paths.",
  InvalidCharacter: "Write a tab inside text as \\t.",
};

/** JSON with comments and trailing commas. Undefined for a file that holds no value. */
export function parseSyntax(text: string, path: string): Node | undefined {
  const errors: ParseError[] = [];
  const root = parseShallow(text, path, errors);
  const [error] = errors;
  if (!error) return root;
  const column = error.offset - Math.max(...["\n", "\r"].map((end) => text.slice(0, error.offset).lastIndexOf(end)));
  throw new ConfigLoadError(path, `${path}, line ${lineAt(text, error.offset)}, column ${column}: not valid JSON.`, {
    remedy: FIXES[printParseErrorCode(error.error)] ?? "Correct it there.",
  });
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

function parseShallow(text: string, path: string, errors: ParseError[]): Node | undefined {
  try {
    const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (!root || !isDeeperThan(root, MAX_DEPTH)) return root;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  throw new ConfigLoadError(path, `${path} nests values more than ${MAX_DEPTH} deep.`, {
    remedy: "Check that it is Assay's config file.",
  });
}

function isDeeperThan(node: Node, depth: number): boolean {
  const left = node.type === "property" ? depth : depth - 1;
  return depth < 0 || (node.children ?? []).some((child) => isDeeperThan(child, left));
}
