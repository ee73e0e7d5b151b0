import { join } from "node:path";
import { writeFileSync } from "node:fs";
import type * as Sdk from "../src/sdk/index";
import { Assay } from "../test/support/built";
import { temporaryFolder } from "../test/support/folders";
import { SCIENCE_PYTHON } from "../test/support/toolchain";

process.env.ASSAY_HOME = temporaryFolder();

/** The built SDK as users get it, with its store, provenance and checkpoints, on the science Python. */
export async function openProduct(options: Sdk.AssayOptions & { config?: object } = {}): Promise<Sdk.Assay> {
  const { config = {}, workspace = temporaryFolder(), ...rest } = options;
  const path = join(temporaryFolder(), "config.json");
  writeFileSync(path, JSON.stringify(config));
  return Assay.fromConfig(path, { env: SCIENCE_PYTHON, approval: "auto", workspace, ...rest });
}

/** A cell that fails would be timed as a fast one, so it throws. */
export async function runCell(assay: Sdk.Assay, code: string, sessionKey?: string): Promise<Sdk.CellResult> {
  const result = await assay.execute(code, { sessionKey });
  if (result.status === "ok") return result;
  throw new Error(`The cell was ${result.status}: ${result.error?.traceback || result.error?.message}`);
}
