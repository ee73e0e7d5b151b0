import { openAgent } from "../support/agents";
import type { Setup } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { restoreVariablesAfterEach } from "../support/process-variables";

/** For the tests of this `describe`: a made-up home folder with these files. They may set any variable. */
export function madeUpHome(files: Record<string, string> = {}) {
  const home = temporaryFolder(files);
  restoreVariablesAfterEach();
  beforeEach(() => (process.env.HOME = home));
  return home;
}

export async function openSandboxed(setup: Setup = {}) {
  const opened = await openAgent({ approval: "sandbox", ...setup });
  /** Which of these statements ran without an `OSError`. */
  async function allowed(statements: string[]) {
    const code = [
      "import json, os, shutil, socket",
      "passed = []",
      `for statement in ${JSON.stringify(statements)}:`,
      "    try: exec(statement); passed.append(statement)",
      "    except OSError: pass",
      "print(json.dumps(passed))",
    ];
    return JSON.parse(await opened.print(code.join("\n"))) as string[];
  }
  return { ...opened, allowed };
}

export const writing = (path: string) => `open(${JSON.stringify(path)}, 'a').write('#')`;
export const reading = (path: string) => `open(${JSON.stringify(path)}).read()`;
