import type { z } from "zod";
import { type FieldPath, formatPath, knownKeys } from "./keys";

export interface Problem {
  path: FieldPath;
  /** What is wrong, then the fix. Never quotes a value, which may be a key. */
  text: string;
}

const KINDS: Record<string, string> = {
  string: "text in double quotes",
  number: "a number, without quotes",
  int: "a whole number",
  boolean: "true or false, without quotes",
  array: "a list, [ ... ]",
  tuple: "a list, [ ... ]",
  object: "an object, { ... }",
  record: "an object, { ... }",
};

/** Needs issues from a parse with `reportInput`. */
export function explainIssue(issue: z.core.$ZodIssue): Problem[] {
  const path = issue.path as FieldPath;
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => ({ path: [...path, key], text: unknownKey(path, key, issue.input) }));
    case "invalid_type": {
      const kind = KINDS[issue.expected] ?? issue.expected;
      const found = Array.isArray(issue.input) ? "array" : issue.input === null ? "null" : typeof issue.input;
      return [
        {
          path,
          text:
            found === "undefined" ? `is missing. Add it, as ${kind}.` : `has the wrong type (${found}). Write ${kind}.`,
        },
      ];
    }
    case "invalid_value":
      return [
        { path, text: `is not a known value. Use one of ${issue.values.map((v) => JSON.stringify(v)).join(", ")}.` },
      ];
    default:
      return [
        { path, text: `is not valid: ${issue.message.replace(/^./, (c) => c.toLowerCase()).replace(/\.$/, "")}.` },
      ];
  }
}

export function describeProblem({ path, text }: Problem): string {
  return `${path.length === 0 ? "the top level" : formatPath(path)} ${text}`;
}

function unknownKey(parent: FieldPath, key: string, siblings: object | undefined): string {
  const known = knownKeys(parent);
  if (known.includes(key)) return 'does not go with this "type". Remove it.';
  const simple = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, "").slice(0, 64);
  const [nearest] = known
    .filter((candidate) => !Object.hasOwn(siblings ?? {}, candidate))
    .map((candidate) => ({ candidate, edits: editDistance(simple(key), simple(candidate)) }))
    .filter(({ edits }) => edits <= Math.max(2, key.length / 4))
    .sort((a, b) => a.edits - b.edits);
  if (nearest) return `is not a known key. Did you mean "${nearest.candidate}"?`;
  return `is not a known key. Remove it, or use one of: ${known.filter((name) => name !== "$schema").join(", ")}.`;
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min((row[j] ?? 0) + (a[i] === b[j] ? 0 : 1), (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}
