// The user's files that a cell changed or removed, and of which there is no copy.
import { listed } from "../../../base/text";
import type { Original } from "../../store/tables/originals";
import type { Archive } from "../archive/archive";
import { databaseOfLog } from "../archive/companions";
import type { Outputs } from "./outputs";
import type { Report } from "./report";

/** Ask before the cell's versions are added. */
export function describeLosses(archive: Archive, report: Report, outputs: Outputs, copies: Original[]): string[] {
  const copied = new Set(copies.map(({ path }) => path));
  const uncopied = Object.entries(report.before).flatMap(([path, copy]) => (typeof copy === "string" ? [] : path));
  const lost = [...new Set([...uncopied, ...outputs.replacedUnseen])].filter(
    (path) => !copied.has(path) && databaseOfLog(path) === undefined && !archive.versions.latest(path)?.cellId,
  );
  if (lost.length === 0) return [];
  const them = lost.length === 1 ? "it" : "them";
  return [`This cell changed or removed ${listed(lost)}. Assay could not copy ${them} first, so there is no Undo.`];
}
