// The inputs of a result as its cells read them, for rebuilding what was submitted after the data has moved on.
import { AssayError } from "../../base/errors";
import { isInside } from "../../base/paths";
import { listed, shortHash } from "../../base/text";
import { archivedContents, type Contents, type RecipeCell } from "../provenance/recipe/recipe";
import { fetchFromGit } from "../travel/git";
import type { RebuildServices } from "./scratch-kernel";
import type { Subject } from "./subject";
import type { Today } from "./today";

/** A cell that edited a file in place is given Assay's copy of it. A clone has none, and git may. */
export async function fetchReplacedInputs(
  { environments, provenance: { archive } }: RebuildServices,
  cells: RecipeCell[],
  signal: AbortSignal,
): Promise<void> {
  const stored = archivedContents(archive);
  const received = cells.filter(({ cellId }) => archive.store.received.hasCell(cellId));
  for (const { path, sha256, kind, superseded, madeBy } of received.flatMap(({ inputs }) => inputs)) {
    if (kind !== undefined || !superseded || madeBy !== undefined || sha256 === null || !isInside(path)) continue;
    if ((await stored(sha256)) === null) await fetchFromGit(environments, archive, { path, sha256 }, signal);
  }
}

/** Has Assay store each input of the slice that has changed. Throws if one is nowhere to be had. */
export async function withOriginalInputs(
  { environments, provenance: { archive } }: RebuildServices,
  subject: Subject,
  today: Today,
  signal: AbortSignal,
): Promise<Subject> {
  const stored = archivedContents(archive);
  const contents: Contents = async (sha256) => (await subject.contents(sha256)) ?? stored(sha256);
  const lost = new Set<string>();
  for (const input of subject.recipe.cells.flatMap(({ needed, inputs }) => (needed ? inputs : []))) {
    const { path, sha256, kind, madeBy, keyId } = input;
    const change = today.changeOf(input).kind;
    if (kind !== undefined || madeBy !== undefined || change === "same" || change === "unknown") continue;
    const isFound =
      sha256 !== null &&
      isInside(path) &&
      keyId === undefined &&
      ((await contents(sha256)) !== null || (await fetchFromGit(environments, archive, { path, sha256 }, signal)));
    if (!isFound) lost.add(sha256 === null || keyId !== undefined ? path : `${path} (${shortHash(sha256)})`);
  }
  if (lost.size === 0) return { ...subject, contents };
  throw new AssayError(
    "provenance.no-original",
    `Nothing was replayed: neither Assay nor git has the original of ${listed([...lost])}.`,
    { remedy: "Put that file back. In a shallow clone, `git fetch --unshallow` brings the older commits." },
  );
}
