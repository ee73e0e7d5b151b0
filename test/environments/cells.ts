import assert from "node:assert/strict";
import type { EnvironmentCatalog } from "../../src/core/environments/catalog";
import type { Environment } from "../../src/protocol/environment";
import { startKernel } from "../support/kernel";

/** What a cell prints in a new kernel on that environment. It must succeed. */
export async function printedOn(catalog: EnvironmentCatalog, environment: Environment, code: string) {
  const { run } = await startKernel({ environment: await catalog.activate(environment) });
  const { status, stdout, error } = await run(code);
  assert.equal(status, "ok", error?.traceback);
  return stdout.trim();
}
