// A copy of a workspace with its saved record, under an empty ASSAY_HOME, beside the workspace that made it.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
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
    const workspace = temporaryFolder();
    cpSync(world.folder, workspace, { recursive: true, preserveTimestamps: true });
    const home = withVariables({ ASSAY_HOME: temporaryFolder() });
    const clone = await sdk.Assay.fromConfig(undefined, { workspace });
    try {
      const [here, there] = [await assay.provenance.artifacts(), await clone.provenance.artifacts()];
      for (const path of artifacts) {
        const [own, cloned] = [here, there].map((all) => all.find((one) => one.path === path)!);
        // The record has no hash of a value in .env.
        const cannotTell = cloned.state === "unknown" && cloned.reasons.some(({ paths }) => paths[0] === ".env");
        if (!cannotTell)
          assert.equal(cloned.state, own.state, `${path}: ${JSON.stringify([own.reasons, cloned.reasons])}`);
      }
      const { written, removed } = await clone.provenance.save();
      assert.deepEqual([written, removed], [[], []]);
      compared += artifacts.length;
    } finally {
      home[Symbol.dispose]();
      await clone.close();
    }
  });
  return compared;
}
