import type { Tool } from "../tool";
import type { FileScope } from "./confinement";
import { grepTool } from "./grep";
import { listDirTool } from "./list-dir";
import { readFileTool } from "./read-file";
import { editFileTool, writeFileTool } from "./write-file";

export type { FileScope };

/** `scope` is read again at each call, so a folder that the user adds counts at once. */
export function fileTools(scope: FileScope): Tool[] {
  return [readFileTool, listDirTool, grepTool, writeFileTool, editFileTool].map((tool) => tool(scope));
}
