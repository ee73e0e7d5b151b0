import { join } from "node:path";
import { mapInSlices } from "../../base/pacing";
import { SKIPPED } from "../../base/skipped-folders";
import type { Archive } from "../provenance/archive/archive";
import type { Fingerprint } from "../provenance/archive/disk";
import { compareInputs, type InputChange } from "../provenance/archive/input-changes";
import type { RecipeCell } from "../provenance/recipe/recipe";

const MAX_SCANNED = 20_000;

export type RecipeInput = RecipeCell["inputs"][number];

/** What has become of the files that some recorded cells read and wrote. */
export class Today {
  private constructor(
    private readonly changes: Map<RecipeInput, InputChange | undefined>,
    private readonly files: Map<string, { file: Fingerprint | null; writer: string | null }>,
    private readonly starts: Map<string, number>,
    /** The cells that ran here. Any other came with a record, which may not tell all that it does. */
    readonly ownCells: Set<string>,
    /** The files outside that links in the workspace lead to. Looked for only if a cell wrote outside. */
    readonly linked: Set<string>,
  ) {}

  static async of(archive: Archive, cells: RecipeCell[]): Promise<Today> {
    const inputs = cells.flatMap((cell) => cell.inputs);
    const read = inputs.filter(({ kind }) => kind === undefined).map(({ path }) => path);
    const paths = [...new Set([...read, ...cells.flatMap(({ outputs }) => outputs)])];
    const starts = new Map(
      await mapInSlices(cells, ({ cellId }) => {
        const startedAt = archive.store.cells.get(cellId)?.startedAt;
        return [cellId, startedAt ? Date.parse(startedAt) : 0] as const;
      }),
    );
    const changes = await compareInputs(archive, inputs, { isMadeFrom: ({ cellId }) => starts.has(cellId ?? "") });
    const hashed = await archive.hash(paths);
    const files = await mapInSlices(paths, (path, index) => {
      const file = hashed[index] ?? null;
      const writer = file?.sha256 ? archive.versions.matching(path, file.sha256)?.cellId : null;
      return [path, { file, writer: writer ?? null }] as const;
    });
    const own = [...starts].flatMap(([id, start]) => (start > 0 && !archive.store.received.hasCell(id) ? id : []));
    const linked = new Set(cells.some(({ trace }) => trace.outside) ? await linkTargets(archive) : []);
    return new Today(
      new Map(inputs.map((input, index) => [input, changes[index]])),
      new Map(files),
      starts,
      new Set(own),
      linked,
    );
  }

  changeOf(input: RecipeInput): InputChange {
    return this.changes.get(input) ?? { kind: "unknown", found: [] };
  }

  fileAt(path: string): Fingerprint | null {
    return this.files.get(path)?.file ?? null;
  }

  /** The last cell that gave the file the bytes it has now. */
  writerOf(path: string): string | null {
    return this.files.get(path)?.writer ?? null;
  }

  /** Zero for a cell that ran in another workspace. */
  startOf({ cellId }: RecipeCell): number {
    return this.starts.get(cellId) ?? 0;
  }

  /** Whether the cell may now read what its record does not name. Changed data can lead code to other files. */
  mayReadMore(cell: RecipeCell): boolean {
    const isOpen = (input: RecipeInput): boolean =>
      input.kind === "listing" ||
      input.leadsTo !== undefined ||
      (this.changeOf(input).kind !== "same" && !input.madeBy && !input.replaced);
    return !cell.trace.statements || cell.trace.unseen === true || cell.inputs.some(isOpen);
  }
}

async function linkTargets({ disk, workspace }: Archive): Promise<string[]> {
  const entries = await disk.run("scan", { root: workspace, skip: SKIPPED, sinceMs: 0, maxEntries: MAX_SCANNED });
  const paths = entries.filter(({ type }) => type === "other").map(({ path }) => join(workspace, path));
  return (await disk.run("targets", { paths })).filter((target) => target !== null);
}
