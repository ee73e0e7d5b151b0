// The user's own content, kept as a version when a cell, Undo or a restore is about to replace it.
import { isSecretPath } from "../../../base/secret-files";
import type { Target } from "../../../protocol/artifact";
import type { Original } from "../../store/tables/originals";
import type { Archive } from "./archive";

/** Makes a version of a content that has just been stored, unless it is one. Returns that version. */
export function keepAsVersion({ versions }: Archive, { path, sha256, bytes }: Omit<Original, "mode"> & Sized): Target {
  versions.markStored(path, sha256);
  const nobody = { sessionKey: null, agentId: null, cellId: null, generationId: null, snapshotId: null };
  const fields = { path, sha256, bytes, kind: "file", content: "stored", signature: null } as const;
  const { version } =
    versions.matching(path, sha256) ?? versions.add({ ...nobody, ...fields, attribution: "inferred" });
  return { path, version };
}

/** A key file gets no versions, so its copy lasts only as long as the cell's Undo. */
export function keepOriginals(archive: Archive, originals: (Original & Sized)[]): void {
  for (const original of originals) if (!isSecretPath(original.path)) keepAsVersion(archive, original);
}

export interface Sized {
  bytes: number;
}
