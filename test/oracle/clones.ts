// A copy of a workspace with its saved record, under an empty ASSAY_HOME, beside the workspace that made it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import type { Assay } from "../../src/sdk/index";
import { sdk } from "../support/built";
import { temporaryFolder } from "../support/folders";
import { withVariables } from "../support/process-variables";
import { play } from "./player";
import type { Session } from "./session";

/** Gives how many states it compared. */
export async function compareClones(session: Session) {
  let compared = 0;
  await play(session, async ({ assay, world, isLast }) => {
    const { artifacts } = await assay.provenance.save();
    if (!isLast) return;
    const statesIn = async ({ provenance }: Assay) =>
      (await provenance.artifacts()).flatMap(({ path, state }) => (artifacts.includes(path) ? `${path} ${state}` : []));
    const workspace = temporaryFolder();
    cpSync(world.folder, workspace, { recursive: true, preserveTimestamps: true });
    using _ = withVariables({ ASSAY_HOME: temporaryFolder() });
    const clone = await sdk.Assay.fromConfig(undefined, { workspace });
    try {
      assert.deepEqual(await statesIn(clone), await statesIn(assay));
      const { written, removed } = await clone.provenance.save();
      assert.deepEqual([written, removed], [[], []]);
      compared += artifacts.length;
    } finally {
      await clone.close();
    }
  });
  return compared;
}
