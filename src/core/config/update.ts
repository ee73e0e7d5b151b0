import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { applyEdits, modify, type Node } from "jsonc-parser";
import { AssayError, messageOf } from "../../base/errors";
import { replaceFile } from "../../base/files";
import { defaultConfigPath } from "../../base/home";
import { expandTilde } from "../../base/paths";
import { lineEnding } from "../../base/text";
import { Mutex } from "../../base/waiting";
import { canonicalKey, formatPath, type FieldPath } from "./keys";
import { readConfigFile } from "./load";
import { findProblems } from "./parse";
import { parseSyntax } from "./syntax";

const updates = new Mutex();

/**
 * Sets one field, or removes it when `value` is undefined, and creates the file if need be. Comments, spelling and
 * encoding stay. A change that would add a problem to the file is refused.
 */
export function updateConfig(path: string | undefined, jsonPath: FieldPath, value: unknown): Promise<void> {
  const absolute = path === undefined ? defaultConfigPath() : resolve(expandTilde(path));
  return updates.run(async () => {
    const file = await readConfigFile(absolute);
    const before = file?.text ?? "";
    const known = findProblems(before, absolute);
    try {
      const after = edit(before, absolute, jsonPath, value);
      const added = findProblems(after, absolute).find((problem) => !known.includes(problem));
      if (added !== undefined) throw new Error(added);
      if (after === before) return;
      const { Codec } = await import("../../base/codec");
      const bytes = (file && new Codec(file.bytes).encode(after)) ?? after;
      await replaceFile(file ? await realpath(absolute) : absolute, bytes, { private: true });
    } catch (error) {
      const reason = messageOf(error).replace(/[.?]?$/, (end) => end || ".");
      throw new AssayError("config.update", `${formatPath(jsonPath)} could not be set in ${absolute}: ${reason}`, {
        remedy: "The file is unchanged. Correct that, or edit the file by hand.",
        cause: error,
      });
    }
  });
}

function edit(text: string, path: string, jsonPath: FieldPath, value: unknown): string {
  const eol = lineEnding(text);
  const root = parseSyntax(text, path);
  const { written, node } = findField(root, jsonPath);
  if (value === undefined) return node?.parent?.type === "property" ? remove(text, node.parent) : text;
  if (!root) return edit(`${text}${text.trim() === "" ? "" : eol}{}${eol}`, path, jsonPath, value);
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { eol, insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  // A key added at the end would come between the last one and its comment.
  const getInsertionIndex = (): number => 0;
  const nested = jsonPath.slice(written.length).reduceRight((inner, key) => ({ [key]: inner }), value);
  return applyEdits(text, modify(text, written, nested, { formattingOptions, getInsertionIndex }));
}

/** The path as the file spells it, as far as the first field that is missing or null. */
function findField(root: Node | undefined, path: FieldPath): { written: (string | number)[]; node: Node | undefined } {
  const written: (string | number)[] = [];
  let node = root;
  for (const [depth, key] of path.entries()) {
    if (!node || node.type === "null") return { written, node: undefined };
    const property = node.children?.find(
      (child) =>
        child.type === "property" && canonicalKey(path.slice(0, depth), child.children?.[0]?.value as string) === key,
    );
    written.push((property?.children?.[0]?.value as string | undefined) ?? key);
    node = typeof key === "number" ? node.children?.[key] : property?.children?.[1];
  }
  return { written, node };
}

/** `modify` would take the comments on either side with it. A comma left before `}` is allowed. */
function remove(text: string, property: Node): string {
  const [key, value] = property.children ?? [];
  const between = key && value ? text.slice(key.offset + key.length, value.offset).replace(nextMark(":"), "$1") : "";
  const head = text.slice(0, property.offset) + (between.trim() === "" ? "" : between);
  const tail = text.slice(property.offset + property.length).replace(nextMark(","), "$1");
  return /^[ \t]*[\r\n]/.test(tail) ? head.replace(/(\r\n|\r|\n)[ \t]*$/, "") + tail : head + tail;
}

/** Matches space and comments, as its first group, and then `mark`. */
function nextMark(mark: string): RegExp {
  return new RegExp(String.raw`^((?:\s|//.*[\r\n]|/\*(?:[^*]|\*(?!/))*\*/)*)${mark}`);
}
