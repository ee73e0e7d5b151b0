// Where recording falls short. The cell is told, and the state of what it made is unknown.
import { stat } from "node:fs/promises";
import { MAX_FILES_PER_CELL } from "../archive/limits";
import type { Report } from "./report";

export interface Gap {
  /** The reason that an artifact gives for its state. */
  doubt: string;
  /** What the cell is told. */
  note: string;
}

const LIMIT = MAX_FILES_PER_CELL.toLocaleString("en-US");

export const TOO_MANY_FILES: Gap = {
  doubt: "A cell touched more files than Assay could record.",
  note:
    `Not all the files that this cell read or wrote were recorded: Assay follows up to ${LIMIT} of each in a cell. ` +
    "The state of its results is unknown. To have them all recorded, split the work over several cells.",
};

export const WORKSPACE_MOVED: Gap = {
  doubt: "The workspace had been renamed or moved when a cell ran, so its reads were not recorded.",
  note:
    "The files that this cell read and wrote were not recorded, because the workspace folder has been renamed, " +
    "moved or removed. Give the folder its old name again, or open it under the new one, and run the cell again.",
};

export function admit({ doubt, note }: Gap, report: Report, notes: string[]): void {
  if (!notes.includes(note)) notes.push(note);
  report.incomplete = true;
  // Which statement the missing files belong to is not known either.
  for (const statement of report.statements ?? []) statement.unseen ??= doubt;
}

/** Gives a test of whether the path still leads to the folder that it does now. A kernel stays in a folder that moves. */
export function followFolder(path: string): () => Promise<boolean> {
  const look = () => stat(path, { bigint: true }).catch(() => null);
  const first = look();
  return async () => {
    const [then, now] = await Promise.all([first, look()]);
    // Some network file systems number a folder anew from time to time.
    return now !== null && (then === null || now.ino === then.ino || now.birthtimeNs === then.birthtimeNs);
  };
}
