// The versions that `write_file` and `edit_file` make. No cell stands behind them: their author is an agent.
import { messageOf } from "../../base/errors";
import type { AgentKey } from "../../protocol/agent";
import type { Archive, KeptFile } from "./archive/archive";

/** Runs an edit, and records the file before and after it. A fault of recording is logged, and leaves the edit be. */
export async function recordEdit<Result>(
  archive: Archive,
  path: string,
  author: AgentKey,
  edit: () => Promise<Result>,
): Promise<Result> {
  const warn = (error: unknown): undefined => {
    archive.log.warn(`The edit of ${path} was not recorded as a version: ${messageOf(error)}`);
  };
  const keep = async (): Promise<KeptFile | null | undefined> => (await archive.keep([path]))[0];
  const before = await keep().catch(warn);
  const result = await edit();
  await keep()
    .then((after) => {
      if (after && after.sha256 !== before?.sha256) addVersions(archive, path, author, before, after);
    })
    .catch(warn);
  return result;
}

function addVersions(
  { store, versions }: Archive,
  path: string,
  { sessionKey, agentId }: AgentKey,
  before: KeptFile | null | undefined,
  after: KeptFile,
): void {
  const fieldsOf = ({ sha256, bytes, content, signature }: KeptFile) =>
    ({
      path,
      kind: "file",
      sha256,
      bytes,
      content,
      signature,
      cellId: null,
      generationId: null,
      snapshotId: null,
    }) as const;
  store.write(() => {
    if (before && !versions.matching(path, before.sha256)) {
      versions.add({ ...fieldsOf(before), attribution: "inferred", sessionKey: null, agentId: null });
    }
    versions.add({ ...fieldsOf(after), attribution: "observed", sessionKey, agentId });
  });
}
