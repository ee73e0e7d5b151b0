import { AssayError, codeOf } from "../../../base/errors";

const EXPLANATIONS: Record<string, [problem: string, remedy: string]> = {
  ENOENT: ["does not exist", "Use list_dir to see what is there."],
  ENOTDIR: ["goes through a file as if it were a folder", "Use list_dir to see what is there."],
  EISDIR: ["is a folder", "Use list_dir."],
  ELOOP: ["is a loop of symbolic links", "Use another path."],
  ENAMETOOLONG: ["is too long a name", "Use a shorter one."],
  EACCES: ["is not permitted by the system", "Tell the user, or use another path."],
  EPERM: ["is not permitted by the system", "Tell the user, or use another path."],
  EBUSY: ["is locked by another program", "Ask the user to close it."],
  EROFS: ["is on a read-only disk", "Use another path."],
  ENOSPC: ["is on a disk that is full", "Nothing was changed. Ask the user to free some space."],
  EDQUOT: ["is on a disk that is over its quota", "Nothing was changed. Ask the user to free some space."],
};

/** Runs `work`, and rewords a system error about `path` so that the model can act on it. */
export async function withExplainedErrors<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const known = EXPLANATIONS[codeOf(error) ?? ""];
    throw known ? new AssayError("tool.file", `${path} ${known[0]}.`, { remedy: known[1], cause: error }) : error;
  }
}
