// Which version a path stands for. Every listing and lookup asks here, so that all of them agree.
import { mapInSlices } from "../../../base/pacing";
import type { VersionRow } from "../../store/tables/versions";
import type { Archive } from "../archive/archive";
import type { Fingerprint } from "../archive/disk";
import type { Subject } from "./state";

/**
 * Compares each version with the file at its path. Where that is another version, the other takes its place, if
 * `mayStandIn` allows it.
 */
export async function subjectsOf(
  archive: Archive,
  rows: VersionRow[],
  mayStandIn: (onDisk: VersionRow) => boolean = () => true,
): Promise<Subject[]> {
  const paths = rows.filter(({ kind }) => kind === "file").map(({ path }) => path);
  const files = (await archive.hash(paths)).values();
  return mapInSlices(rows, (row) =>
    row.kind === "file" ? subjectOf(archive, row, files.next().value, mayStandIn) : { row, file: "same" },
  );
}

function subjectOf(
  archive: Archive,
  row: VersionRow,
  file: Fingerprint | null | undefined,
  mayStandIn: (onDisk: VersionRow) => boolean,
): Subject {
  if (!file) return { row, file: "missing" };
  const { sha256, signature } = file;
  if (sha256 === null) return { row, file: signature === row.signature ? "same" : "edited" };
  if (sha256 === row.sha256) return { row, file: "same" };
  const other = archive.versions.matching(row.path, sha256);
  if (other && mayStandIn(other)) return { row: other, file: "same" };
  if (!other?.cellId && archive.originals.has(row.path, sha256)) return { row, file: "original" };
  return { row, file: other?.version ?? "edited" };
}
