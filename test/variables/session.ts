import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { OLDEST_PYTHON, SCIENCE_PYTHON } from "../support/toolchain";

export const SESSION = { sessionKey: "sdk:default" };

let venv: string | undefined;

/** An environment with the science packages. It starts sooner than their own prefix, which has activation scripts. */
export function withPackages() {
  if (!venv)
    execFileSync(SCIENCE_PYTHON, ["-m", "venv", "--without-pip", "--system-site-packages", (venv = temporaryFolder())]);
  return { env: venv };
}

/** The default session of an Assay that is closed after the test. It runs the oldest Python unless told otherwise. */
export async function openSession(options: Parameters<typeof openAssay>[0] = {}) {
  const opened = await openAssay({ env: OLDEST_PYTHON, ...options });
  const { assay, core } = opened;

  /** Runs a cell that must succeed. */
  const run = async (code: string) => {
    const result = await assay.execute(code);
    assert.equal(result.status, "ok", result.error?.traceback);
    return result;
  };
  return {
    ...opened,
    run,
    value: async (code: string) => (await run(code)).value,
    kernel: () => core.sessions.get(SESSION.sessionKey).root.runner.kernels.python.kernel!,
    crash: async () => assert.equal((await assay.execute("__import__('os')._exit(1)")).status, "crashed"),
    restore: () => assay.kernels.restore(),
    /** The paths of all checkpoint files in the data folder. */
    files: () =>
      readdirSync(core.services.store.folder!, { recursive: true, encoding: "utf8" })
        .filter((path) => path.endsWith(".part"))
        .map((path) => join(core.services.store.folder!, path)),
  };
}
