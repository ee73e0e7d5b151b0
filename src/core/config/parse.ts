import { dirname, resolve } from "node:path";
import type { Node } from "jsonc-parser";
import { expandTilde } from "../../base/paths";
import { configSchema, type Config } from "./config";
import { canonicalKey, formatPath, isSetting, type FieldPath } from "./keys";
import { ConfigLoadError } from "./load-error";
import { describeProblem, explainIssue, type Problem } from "./problems";
import { lineAt, parseSyntax } from "./syntax";

export interface LoadedConfig {
  config: Config;
  /** Absolute. The default file need not exist. */
  path: string;
  /** The variables that `providers` refers to. No kernel or server may inherit them. */
  secretNames: string[];
}

/** `${NAME}`, `${env:NAME}` or `${NAME:-fallback}`; a second `$` in front keeps it as text. */
const REFERENCE = /\$(\$?)\{(?:env:)?([A-Za-z_]\w*)(?::-([^{}]*))?\}/g;
const MAX_PROBLEMS_SHOWN = 10;

interface Reading {
  variables: NodeJS.ProcessEnv;
  offsets: Map<string, number>;
  secretNames: Set<string>;
  problems: Problem[];
  unset: Problem[];
}

/** Throws only `ConfigLoadError`. */
export function parseConfig(text: string, path: string, variables: NodeJS.ProcessEnv): LoadedConfig {
  const { config, reading } = inspect(text, path, variables);
  const problems = [...reading.unset, ...reading.problems];
  if (!config || problems.length > 0) throw report(problems, reading, text, path);
  const locate = (folder: string): string => resolve(dirname(path), expandTilde(folder));
  config.tools.dataFolders = config.tools.dataFolders.map(locate);
  const { defaults } = config.agents;
  if (defaults.workspace !== undefined) defaults.workspace = locate(defaults.workspace);
  return { config, path, secretNames: [...reading.secretNames] };
}

/** What is wrong with the file itself, whichever variables are set when it is loaded. */
export function findProblems(text: string, path: string): string[] {
  return inspect(text, path, {}).reading.problems.map(describeProblem);
}

function inspect(text: string, path: string, variables: NodeJS.ProcessEnv): { config?: Config; reading: Reading } {
  const reading: Reading = { variables, offsets: new Map(), secretNames: new Set(), problems: [], unset: [] };
  const root = parseSyntax(text, path);
  const result = configSchema.safeParse(root ? readValue(root, [], reading) : {}, { reportInput: true });
  const unset = new Set(reading.unset.map((problem) => formatPath(problem.path)));
  for (const problem of result.error?.issues.flatMap(explainIssue) ?? []) {
    if (!unset.has(formatPath(problem.path)) || problem.text.includes("known key")) reading.problems.push(problem);
  }
  return { config: result.data, reading };
}

function readValue(node: Node, path: FieldPath, reading: Reading): unknown {
  reading.offsets.set(formatPath(path), node.offset);
  if (node.type === "object") return readObject(node, path, reading);
  if (node.type === "array") return (node.children ?? []).map((item, i) => readValue(item, [...path, i], reading));
  return typeof node.value === "string" ? substitute(node.value, path, reading) : node.value;
}

function readObject(node: Node, path: FieldPath, reading: Reading): Record<string, unknown> {
  const fields = new Map<string, unknown>();
  for (const [keyNode, valueNode] of (node.children ?? []).map((property) => property.children ?? [])) {
    if (!keyNode || !valueNode) continue;
    const key = canonicalKey(path, keyNode.value as string);
    const field = [...path, key];
    if (fields.has(key)) reading.problems.push({ path: field, text: "is given twice. Keep one." });
    if (key === "__proto__") reading.problems.push({ path: field, text: "is a reserved name. Choose another." });
    else if (valueNode.type !== "null" || !isSetting(path, key)) fields.set(key, readValue(valueNode, field, reading));
  }
  return Object.fromEntries(fields);
}

function substitute(text: string, path: FieldPath, reading: Reading): string {
  return text.replace(REFERENCE, (reference, escape: string, name: string, fallback: string | undefined) => {
    if (escape) return reference.slice(1);
    if (path[0] === "providers") reading.secretNames.add(name);
    const found: unknown = reading.variables[name];
    const value = typeof found === "string" ? found : undefined;
    if (fallback !== undefined) return value === undefined || value === "" ? fallback : value;
    if (value !== undefined) return value;
    const text = `refers to the environment variable ${name}, which is not set. Set it before starting Assay, or write the value here.`;
    reading.unset.push({ path, text });
    return reference;
  });
}

function report(problems: Problem[], reading: Reading, text: string, path: string): ConfigLoadError {
  const offsetOf = (field: FieldPath): number =>
    reading.offsets.get(formatPath(field)) ?? (field.length > 0 ? offsetOf(field.slice(0, -1)) : 0);
  const lines = problems
    .map((problem) => ({ problem, offset: offsetOf(problem.path) }))
    .sort((a, b) => a.offset - b.offset)
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map(({ problem, offset }) => `${path}, line ${lineAt(text, offset)}: ${describeProblem(problem)}`);
  if (problems.length > lines.length) lines.push(`There are ${problems.length - lines.length} more problems.`);
  return new ConfigLoadError(path, lines.join("\n"), { remedy: "Try again once the file is saved." });
}
