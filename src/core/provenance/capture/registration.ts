import { AssayError } from "../../../base/errors";
import { isInside } from "../../../base/paths";
import { toRef } from "../../../protocol/artifact";
import type { ArtifactRef } from "../../../protocol/cell";
import type { Archive } from "../archive/archive";
import { labelOf, writablePath } from "../archive/paths";
import type { Capture } from "./capture";
import { fetchInto, mayFetch, writtenSoFar } from "./kernel-files";
import type { Watcher } from "./watcher";

/** `host.save_artifact`. A file that the calling cell has just written is recorded with that cell, when it ends. */
export async function register(
  archive: Archive,
  watcher: Watcher,
  capture: Capture,
  given: string,
): Promise<ArtifactRef> {
  const { kernel, cell } = capture;
  const path = labelOf(kernel.sharesFiles ? archive.workspace : kernel.cwd, given);
  const refusal = (problem: string): AssayError =>
    new AssayError("provenance.not-a-file", `${given} ${problem}.`, {
      remedy: "Give the path of a file in the workspace.",
    });
  if (!isInside(path) || !(kernel.sharesFiles || mayFetch(path))) throw refusal("is outside the workspace");
  await writablePath(archive.workspace, path);
  if (!kernel.sharesFiles) await fetchInto(kernel, `${kernel.cwd}/${path}`, archive.workspace, path);
  const [file] = await archive.keep([path]);
  if (!file) throw refusal("does not exist, or is not an ordinary file");

  const { sha256, bytes, content, signature } = file;
  const latest = archive.versions.latest(path);
  const next = { path, version: (latest?.version ?? 0) + 1, sha256, kind: "file" } as const;
  if ((await writtenSoFar(kernel, cell.cellId)).has(path)) return { ...next, attribution: "observed" };
  if (latest?.sha256 === sha256) return toRef(latest);
  const changed = kernel.sharesFiles ? await watcher.changes(capture.window) : [];
  if (changed.some((found) => found.path === path) && !capture.foreign.has(path)) {
    capture.wroteUnseen = true;
    return { ...next, attribution: "inferred" };
  }

  const snapshotId = archive.snapshots.add(await capture.state.environment.snapshot());
  const owner = { sessionKey: cell.sessionKey, agentId: cell.agentId, cellId: null, generationId: null, snapshotId };
  const ref = archive.versions.add({ ...next, ...owner, attribution: "inferred", bytes, content, signature });
  capture.registered.push(ref);
  return ref;
}
