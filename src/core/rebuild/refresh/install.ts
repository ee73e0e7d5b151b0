// Takes a refresh's files and records from the scratch folder into the workspace.
import { inSlices } from "../../../base/pacing";
import type { Archive } from "../../provenance/archive/archive";
import { Graph } from "../../provenance/graph/graph";
import { addHistory, historyOf } from "../../provenance/history";
import { placeFiles } from "../../provenance/placing";
import type { Provenance } from "../../provenance/provenance";
import { cellsNeededBy } from "../../provenance/slice";
import type { VersionRow } from "../../store/tables/versions";
import type { Harvest, Result } from "./harvest";
import type { Product } from "./schedule";
import type { Scratch } from "./scratch";

/** Gives the id for Undo, if a file was replaced, and the cells that are now on record. */
export async function install(
  provenance: Provenance,
  scratch: Scratch,
  { results, kept }: Harvest,
  intermediates: Set<Product>,
): Promise<{ refreshId: string | null; cellIds: string[] }> {
  const { archive } = provenance;
  const makers = [...kept.values()].map(({ run }) => run.cellId);
  const cellIds = (await inSlices(cellsNeededBy(new Graph(scratch.store), makers, "record"))).map(
    ({ cellId }) => cellId,
  );
  const recorded = new Set(cellIds);
  const finals = new Set(results.map(({ product }) => product));
  const passing = [...intermediates].filter((product) => recorded.has(product.cellId ?? "") && !finals.has(product));
  const stored = [
    ...passing,
    ...results.flatMap(({ product, replaces }) => (replaces && product.kind === "figure" ? product : [])),
  ];
  await archive.keep(stored.map(({ file }) => file));

  const placed = results.filter(({ product, replaces }) => replaces && product.kind === "file");
  const staying = await Promise.all(
    results.filter((result) => !placed.includes(result)).map((result) => asItStays(archive, result)),
  );
  const incoming = placed.map(({ product }) => product);
  const paths = results.map(({ product }) => product.path);
  const refreshId = await provenance.writing(paths, () =>
    placeFiles(archive, incoming, (files) => {
      const versions = placed.map(({ product }, index) => ({ ...product, ...files[index] }));
      const history = historyOf(scratch.store, cellIds, [...passing, ...staying, ...versions]);
      for (const { cell, trace } of history.cells) {
        cell.undoable = [];
        const workspace = archive.traces.step(cell.repeats ?? "")?.trace.workspace;
        if (trace) Object.assign(trace, { workspace, importsOf: scratch.importsOf.get(cell.cellId) });
      }
      addHistory(archive.store, history);
    }),
  );
  provenance.budget.spend(placed.reduce((sum, { product }) => sum + product.bytes, 0));
  return { refreshId, cellIds };
}

/** The new record names the bytes that the workspace has, which differ at most by a timestamp. */
async function asItStays(archive: Archive, { product, old, replaces }: Result): Promise<VersionRow> {
  if (replaces || !old) return product;
  const [file] = old.kind === "file" ? await archive.keep([old.path]) : [];
  const { sha256, bytes, content, signature } = file ?? old;
  return { ...product, sha256, bytes, content, signature };
}
