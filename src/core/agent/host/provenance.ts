// What a cell can ask about the workspace's results.
import { z } from "zod";
import { AssayError } from "../../../base/errors";
import { toRef, type ArtifactSummary } from "../../../protocol/artifact";
import { describeReason } from "../../../protocol/artifact-state";
import type { Archive } from "../../provenance/archive/archive";
import type { Provenance } from "../../provenance/provenance";
import { findVersion, listArtifacts, recordOf, withOrigins } from "../../provenance/records";
import { hostMethod, requireApproval, texts, type CallSite } from "./site";

export const provenanceMethods = {
  artifacts: hostMethod({}, (_args, site) => listed(provenanceOf(site).archive, () => true)),
  stale: hostMethod({}, (_args, site) => listed(provenanceOf(site).archive, ({ stale }) => stale)),
  provenance: hostMethod({ path: z.string() }, async ({ path }, site) => {
    const { archive } = provenanceOf(site);
    const row = await findVersion(archive, path);
    return row ? recordOf(archive, row) : null;
  }),
  refresh: hostMethod({ paths: texts.nullish() }, async ({ paths }, site, { signal }) => {
    const provenance = provenanceOf(site);
    const request = { paths: paths ?? undefined, signal };
    const plan = await site.refresh(provenance, { ...request, dryRun: true });
    const files = plan.files.flatMap(({ path, error }) => (error === null ? path : []));
    if (plan.cells.length > 0) await requireApproval(site, "refresh", { files, cells: plan.cells.length }, signal);
    return site.refresh(provenance, request);
  }),
  save_artifact: hostMethod({ path: z.string() }, ({ path }, site) =>
    provenanceOf(site).saveArtifact(path, site.cell.cell),
  ),
};

/** Shorter than whole records, since a model prints the list. */
async function listed(archive: Archive, isWanted: (summary: ArtifactSummary) => boolean): Promise<object[]> {
  const artifacts = await withOrigins(archive, (await listArtifacts(archive, {})).filter(isWanted));
  return artifacts.map(({ state, stale, reasons, inputs, code, ...version }) => ({
    ...toRef(version),
    state,
    stale,
    reasons: reasons.map(describeReason),
    inputs,
    code,
  }));
}

export function provenanceOf({ provenance }: CallSite): Provenance {
  if (provenance) return provenance;
  throw new AssayError("usage.host", "Artifacts are not available in an ephemeral run, which records nothing.", {
    remedy: "Do this in a run that is not ephemeral.",
  });
}
