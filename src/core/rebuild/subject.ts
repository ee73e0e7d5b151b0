import type { Archive } from "../provenance/archive/archive";
import type { Content } from "../provenance/differences/contents";
import { keepLogOf, logsOf } from "../provenance/differences/databases";
import { archivedContents, recipeOf, type Contents, type Recipe } from "../provenance/recipe/recipe";
import type { VersionRow } from "../store/tables/versions";

/** What a verdict is about. */
export interface Subject {
  recipe: Recipe;
  contents: Contents;
  /** A version that was named, or a record. Otherwise it is the file as it is on disk. */
  past: boolean;
  /** Git does not bring the file along, so that it is missing says nothing. */
  mayBeAbsent?: boolean;
  /** The write-ahead log that belongs to it. Null for none, and absent where that is not known. */
  log?: Content | null;
}

export async function subjectOf(archive: Archive, row: VersionRow, { past }: { past: boolean }): Promise<Subject> {
  const contents = archivedContents(archive);
  const logs = logsOf(row.path);
  if (past) {
    const made = logs.flatMap((path) => archive.versions.ofPath(path)).find(({ cellId }) => cellId === row.cellId);
    const log = made && made.bytes > 0 ? { sha256: made.sha256, file: await contents(made.sha256) } : null;
    return { recipe: await recipeOf(archive, row), contents, past, log };
  }
  const log = row.kind === "file" ? await keepLogOf(archive, row.path) : null;
  // A cell that adds rows may change only the log, and is then the one that made the database what it is.
  const [later] = logs.flatMap((path) => (log && archive.versions.matching(path, log.sha256)) ?? []);
  const last = later?.cellId && row.cellId && later.seq > row.seq ? { ...row, cellId: later.cellId } : row;
  return { recipe: await recipeOf(archive, last), contents, past, log };
}
