import { type FileScope, fileTools } from "../../src/core/tools/files";
import type { Tool } from "../../src/core/tools/tool";
import { temporaryFolder } from "../support/folders";

export const NEVER = new AbortController().signal;

export async function call(tool: Tool, args: unknown, signal = NEVER) {
  return (await tool.prepare(args, signal)).run(signal);
}

/** The file tools over a new workspace. */
export function toolsOver(files: Record<string, string | Buffer>, scope: Partial<FileScope> = {}) {
  const workspace = scope.workspace ?? temporaryFolder(files);
  const tools = fileTools({ workspace, dataFolders: () => [], ...scope });
  const named = (name: string) => tools.find((tool) => tool.name === name)!;
  return { workspace, named, text: async (name: string, args: unknown) => (await call(named(name), args)).text };
}

export function recordingLog() {
  const warnings: string[] = [];
  return { warnings, debug() {}, warn: (message: string) => void warnings.push(message) };
}

const originals = new Map<string, string | undefined>();

/** Sets variables of this process until the test ends. */
export function setVariables(variables: Record<string, string>) {
  for (const name of Object.keys(variables)) if (!originals.has(name)) originals.set(name, process.env[name]);
  Object.assign(process.env, variables);
}

afterEach(() => {
  for (const [name, value] of originals) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  originals.clear();
});
