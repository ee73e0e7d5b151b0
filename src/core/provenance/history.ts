// Cells with all that is on record of them, as plain data that can be taken from one store into another.
import type { EnvironmentSnapshot } from "../../protocol/artifact";
import type { Cell } from "../../protocol/cell";
import type { Generation } from "../../protocol/generation";
import type { StoredFinding, StoredRowStep } from "../store/schema/findings";
import type { Answer, Input, Trace } from "../store/schema/trace";
import type { Store } from "../store/store";
import type { VersionRow } from "../store/tables/versions";
import { remembered } from "./graph/nodes";

export interface PastCell {
  seq: number;
  cell: Cell;
  trace: Trace | undefined;
  inputs: Input[];
  answers: Answer[];
  findings: StoredFinding[];
  rowSteps: StoredRowStep[] | null;
}

/** Each `seq`, `afterSeq` and `horizon` in it only orders its own cells and versions. */
export interface History {
  generations: Generation[];
  cells: PastCell[];
  versions: (VersionRow & { snapshot: EnvironmentSnapshot })[];
}

export function historyOf(store: Store, cellIds: string[], versions: VersionRow[]): History {
  const cells = cellIds.flatMap((cellId): PastCell[] => {
    const [cell, step] = [store.cells.get(cellId), store.traces.step(cellId)];
    if (!cell || !step) return [];
    const [inputs, answers] = [store.traces.inputs(cellId), store.traces.answers(cellId)];
    const watched = { findings: store.findings.ofCell(cellId), rowSteps: store.findings.rowSteps(cellId) };
    return [{ seq: step.seq, cell, trace: step.trace, inputs, answers, ...watched }];
  });
  const generationIds = new Set(cells.map(({ cell }) => cell.generationId ?? ""));
  const snapshots = new Map<string | null, EnvironmentSnapshot>();
  const snapshotOf = (id: string | null): EnvironmentSnapshot =>
    remembered(snapshots, id, () => store.snapshots.get(id));
  return {
    generations: [...generationIds].flatMap((id) => store.generations.get(id) ?? []),
    cells,
    versions: versions.map((row) => ({ ...row, snapshot: snapshotOf(row.snapshotId) })),
  };
}

/** Puts it after all that the store has, in one transaction. */
export function addHistory(store: Store, history: History): void {
  const bySeq = (a: { seq: number }, b: { seq: number }): number => a.seq - b.seq;
  const cells = history.cells.toSorted(bySeq);
  store.write(() => {
    for (const generation of history.generations) store.generations.add(generation);
    const versionSeqs = new Renumbering(store.versions.lastSeq());
    const made = new Map<string | null, Cell["artifacts"]>();
    for (const { seq, snapshot, ...version } of history.versions.toSorted(bySeq)) {
      const added = store.versions.add({ ...version, snapshotId: store.snapshots.add(snapshot) });
      remembered(made, version.cellId, () => []).push(added);
      versionSeqs.add(seq, store.versions.lastSeq());
    }
    const cellSeqs = new Renumbering(store.traces.lastCellSeq());
    for (const { seq, cell } of cells) {
      store.cells.save({ ...cell, artifacts: made.get(cell.cellId) ?? [] });
      cellSeqs.add(seq, store.traces.lastCellSeq());
    }
    for (const { cell, trace, inputs, answers, findings, rowSteps } of cells) {
      store.findings.save(cell.cellId, findings, rowSteps);
      if (!trace) continue;
      const horizon = trace.horizon === undefined ? undefined : versionSeqs.at(trace.horizon);
      const renumbered = answers.map((answer) =>
        answer.afterSeq === undefined ? answer : { ...answer, afterSeq: cellSeqs.at(answer.afterSeq) },
      );
      store.traces.save(cell.cellId, { ...trace, horizon }, inputs, renumbered);
    }
  });
}

/** From the old numbers of rows, added in their order, to the new ones. */
class Renumbering {
  readonly #pairs: [old: number, now: number][] = [];

  constructor(private readonly start: number) {}

  add(old: number, now: number): void {
    this.#pairs.push([old, now]);
  }

  /** The new number of the last row that had that one or a lower. */
  at(old: number): number {
    return this.#pairs.findLast(([other]) => other <= old)?.[1] ?? this.start;
  }
}
