import { codeOf, messageOf } from "../../../base/errors";
import { Confinement } from "./confinement";
import { readDocument } from "./open-file";

const MAX_CHARS = 32_000;

/** The workspace's AGENTS.md, or "". For one that cannot be used, a sentence that says why. */
export async function readInstructions(workspace: string): Promise<string> {
  try {
    const confinement = await Confinement.of({ workspace, dataFolders: () => [] });
    return await readDocument(await confinement.resolve("AGENTS.md", "read"), MAX_CHARS);
  } catch (error) {
    return codeOf(error) === "ENOENT" ? "" : `[AGENTS.md was not read: ${messageOf(error)}]`;
  }
}
