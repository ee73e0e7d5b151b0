import { formatBytes } from "../../base/text";
import type { Target } from "../../protocol/artifact";
import type { Details, Preview } from "../../protocol/provenance-page";
import { type Lineage, type ProvenanceRecord } from "../../sdk/provenance";
import { messageOf } from "../../sdk/workbench";
import type { EditorContext } from "../context";
import { nameOf, sessionTitle } from "./naming";
import { previewOf } from "./preview";

export const LISTED_VERSIONS = 200;
const CHECKED_ANCESTORS = 20;

/** Everything that the page says of a version. Null when there is no record of it. */
export async function detailsOf(context: EditorContext, { path, version }: Target): Promise<Details | null> {
  const { assay, store } = context.workbench;
  const record = await assay.provenance.of(path, { version });
  if (!record) return null;
  const latest = await assay.provenance.versions(path, { limit: LISTED_VERSIONS });
  const versions = latest.some((other) => other.version === version) ? latest : [...latest, record];
  const lineage = await assay.provenance.lineage(path, { version });
  return {
    record,
    name: nameOf(record),
    size: formatBytes(record.bytes),
    versions: versions.map(({ version, createdAt }) => ({ version, createdAt })),
    sessionTitle: sessionTitle(context, record.sessionKey) ?? null,
    childName: store.children.get(record.agentId ?? "")?.name ?? null,
    generation: store.generations.get(record.generationId ?? "") ?? null,
    lineage,
    earlierChanges: await changesBehind(context, record, lineage),
  };
}

export function storedPreview({ workbench }: EditorContext, { path, version }: Target): Promise<Preview> {
  return workbench.assay.provenance.contentFile(path, { version }).then(
    (file) => previewOf(path, file),
    (error: unknown) => ({ kind: "none", reason: messageOf(error) }),
  );
}

/** A record knows only of its own inputs. This asks the nearest artifacts in its lineage about theirs. */
async function changesBehind(
  { workbench }: EditorContext,
  record: ProvenanceRecord,
  { nodes }: Lineage,
): Promise<Details["earlierChanges"]> {
  const ancestors = nodes.flatMap((node) =>
    node.type === "file" && node.version !== null && node.path !== record.path
      ? { path: node.path, version: node.version }
      : [],
  );
  const changes = new Map<string, ProvenanceRecord["changes"][number]>();
  for (const { path, version } of ancestors.slice(-CHECKED_ANCESTORS)) {
    for (const change of (await workbench.assay.provenance.of(path, { version }))?.changes ?? [])
      changes.set(change.path, change);
  }
  for (const { path } of [record, ...record.changes]) changes.delete(path);
  return [...changes.values()];
}
