// Brings stale results up to date. One round does that, unless a cell read a file before a later cell rewrote it from
// that cell's own variables: then it must run again, on the new file.
import type { Refresh, RefreshedFile, RefreshOptions } from "../../../protocol/refresh";
import type { Archive } from "../../provenance/archive/archive";
import { archivedContents } from "../../provenance/recipe/recipe";
import type { RebuildServices } from "../scratch-kernel";
import type { AskModel } from "./answers";
import { changedNumbers, type Rerun } from "./numbers";
import { runRound, type Round } from "./round";

const MAX_ROUNDS = 3;

/** Rejects only when it is cancelled, is given a path that is no artifact, may not run the code, or cannot write. */
export async function refresh(services: RebuildServices, options: RefreshOptions, ask: AskModel): Promise<Refresh> {
  const { provenance } = services;
  let all = await runRound(services, options, ask);
  for (let round = 1; round < MAX_ROUNDS && all.refreshId !== null && all.stillStale.length > 0; round++) {
    const { refreshId } = all;
    const next = await runRound(services, { ...options, paths: all.stillStale }, ask).catch(async (error: unknown) => {
      await provenance.undoRefresh(refreshId);
      throw error;
    });
    all = await joined(provenance.archive, all, next);
    if (next.refreshId === null) break;
    services.store.refreshes.merge(refreshId, next.refreshId);
  }
  const { reruns, stillStale, ...result } = all;
  return { ...result, numbers: changedNumbers(reruns) };
}

async function joined(archive: Archive, first: Round, second: Round): Promise<Round> {
  const files = new Map(first.files.map((file) => [file.path, file]));
  for (const file of second.files) files.set(file.path, await fromStartToEnd(archive, files.get(file.path), file));
  const reruns = new Map<string, Rerun>();
  for (const rerun of [...first.reruns, ...second.reruns]) {
    reruns.set(rerun.cellId, { ...rerun, before: (reruns.get(rerun.cellId) ?? rerun).before });
  }
  const { outsideEffects, modelCalls } = second.needs;
  return {
    ...first,
    cells: [...first.cells, ...second.cells],
    files: [...files.values()],
    reruns: [...reruns.values()],
    stillStale: second.stillStale,
    failures: [...new Map([...first.failures, ...second.failures].map((one) => [one.cellId, one])).values()],
    needs: {
      outsideEffects: [...new Set([...first.needs.outsideEffects, ...outsideEffects])],
      modelCalls: first.needs.modelCalls + modelCalls,
    },
    warnings: [...new Set([...first.warnings, ...second.warnings])],
  };
}

async function fromStartToEnd(
  archive: Archive,
  first: RefreshedFile | undefined,
  second: RefreshedFile,
): Promise<RefreshedFile> {
  if (!first?.versions) return second;
  if (!second.versions) return { ...first, error: second.error };
  const { path } = second;
  const versions = { before: first.versions.before, after: second.versions.after };
  const [old, now] = [archive.versions.get(path, versions.before ?? 0), archive.versions.get(path, versions.after)];
  if (!old || !now) return { ...second, versions, differences: first.differences };
  if (old.sha256 === now.sha256) return { path, status: "unchanged", differences: [], error: second.error };
  const { compareContents } = await import("../../provenance/differences/contents");
  const fileOf = archivedContents(archive);
  const [before, after] = [
    { ...old, file: await fileOf(old.sha256) },
    { ...now, file: await fileOf(now.sha256) },
  ];
  return { ...second, versions, differences: [await compareContents(path, before, after, archive)] };
}
