// What the page of a refresh's result and the editor say to each other.
import { z } from "zod";
import type { Undone } from "./artifact";
import type { Comparison } from "./provenance-page";
import { byImportance, type Refresh, type RefreshedFile } from "./refresh";

export interface RefreshView {
  refresh: Refresh;
  /** What the figures that cells showed are called, by their paths. */
  names: Record<string, string>;
  /** The code of the cells that failed, by their ids. */
  code: Record<string, { code: string; language: string }>;
  /** The failed cells that the agent has been given. */
  handedOver: string[];
  undone: Undone | null;
  /** An undo, or another refresh, is under way. */
  busy: boolean;
}

export type ToRefreshPage =
  | { type: "view"; view: RefreshView }
  /** Answers `compare`. */
  | { type: "comparison"; path: string; comparison: Comparison };

export const fromRefreshPageSchema = z.discriminatedUnion("type", [
  // `again` refreshes the same files once more. `agree` does so with consent to what the result `needs`.
  z.object({ type: z.literal(["ready", "undo", "again", "agree"]) }),
  z.object({ type: z.literal(["compare", "open-diff", "show-provenance"]), path: z.string() }),
  z.object({ type: z.literal(["reveal-cell", "repair"]), cellId: z.string() }),
]);

export type FromRefreshPage = z.infer<typeof fromRefreshPageSchema>;

/** Two refreshes of the same files as one: all that either changed, and what is still to do after the second. */
export function combined(first: Refresh, second: Refresh): Refresh {
  const done = first.files.filter(({ status }) => status === "changed" || status === "unchanged");
  const files = new Map<string, RefreshedFile>(done.map((file) => [file.path, { ...file, error: null }]));
  for (const file of second.files) {
    const earlier = files.get(file.path);
    files.set(file.path, earlier?.status === "changed" ? changedTwice(earlier, file) : file);
  }
  return {
    ...second,
    refreshId: second.refreshId ?? first.refreshId,
    cells: [...new Set([...first.cells, ...second.cells])],
    files: [...files.values()],
    numbers: byImportance([...first.numbers, ...second.numbers]),
  };
}

function changedTwice(first: RefreshedFile, second: RefreshedFile): RefreshedFile {
  return {
    ...first,
    differences: [...first.differences, ...second.differences],
    error: second.error,
    ...(first.versions && second.versions && { versions: { ...second.versions, before: first.versions.before } }),
  };
}
