// The count of rows at each step from the raw data to a result.
import { mapPausing, type Pausable } from "../../../base/pacing";
import type { RowStep } from "../../../protocol/row-step";
import type { StoredRowStep } from "../../store/schema/findings";
import type { VersionRow } from "../../store/tables/versions";
import type { Graph } from "../graph/graph";
import { remembered } from "../graph/nodes";
import { partOf, sourcesOf, type Source } from "./sources";

const TABLE_FILE =
  /\.(csv|tsv|tab|psv|jsonl|ndjson|parquet|feather|arrow|xlsx?|xlsm|ods|dta|sav|sas7bdat|sqlite3?|db|duckdb)(\.(gz|bz2|xz|zip|zst))?$/i;
/** Of the files that one statement read or wrote unseen. */
const NAMED_FILES = 5;

export function* rowsOf(graph: Graph, row: VersionRow): Pausable<RowStep[]> {
  const byCell = new Map<string, StoredRowStep[] | null>();
  const steps = yield* mapPausing(yield* sourcesOf(graph, row), (source) => {
    const { cellId, status } = source.cell;
    const isFirst = !byCell.has(cellId);
    const stored = remembered(byCell, cellId, () => graph.store.findings.rowSteps(cellId));
    if (stored && status !== "crashed") return stepsOf(source, partOf(source, stored));
    return isFirst ? [unseen(source, { operation: "unknown", detail: "the cell was not watched" })] : [];
  });
  return withGaps(steps.flat());
}

function stepsOf(source: Source, stored: StoredRowStep[]): RowStep[] {
  const seen = leadingTo(source.writes, stored).map((step) => toRowStep(source, step));
  /** A table that some other library handled, such as `csv`, or a subprocess. */
  const unseenFiles = (operation: string, paths: Set<string>): RowStep[] => {
    const isCounted = (path: string): boolean =>
      stored.some(
        (step) => step.path === path || step.operation === "query" || (step.operation === operation && isVague(step)),
      );
    const missed = [...paths].filter((path) => TABLE_FILE.test(path) && !isCounted(path));
    if (missed.length <= NAMED_FILES) return missed.map((path) => unseen(source, { operation, path }));
    return [unseen(source, { operation, detail: `${missed.length.toLocaleString("en-US")} files` })];
  };
  return [...unseenFiles("read", source.reads), ...seen, ...unseenFiles("write", source.writes)];
}

/** It may stand for any of its statement's files. */
function isVague({ path, times = 1, unseen = false }: StoredRowStep): boolean {
  return path === undefined || times > 1 || unseen || path.includes("*");
}

/** Leaves out a statement's writes of other files, and the steps that are known to lead only to those. */
function leadingTo(paths: Set<string>, steps: StoredRowStep[]): StoredRowStep[] {
  const writes = steps.filter(({ operation }) => operation === "write");
  const wanted = writes.filter((step) => (isVague(step) ? paths.size > 0 : paths.has(step.path ?? "")));
  const others = writes.filter((step) => !wanted.includes(step));
  const needed = upstream(wanted, steps);
  const aside = [...upstream(others, steps)].filter((step) => !needed.has(step));
  // A table of unknown origin may be one of those after all, changed in a way that kept its rows.
  const origins = [...needed].filter((step) => step.before !== null && makersOf(step, steps).length === 0);
  const isCertain = wanted.length > 0 && !aside.some(({ after }) => origins.some(({ before }) => before === after));
  const left = isCertain ? aside : others;
  return steps.filter((step) => !left.includes(step));
}

function upstream(ends: StoredRowStep[], steps: StoredRowStep[]): Set<StoredRowStep> {
  const reached = new Set(ends);
  // A Set's iterator also visits what is added while it runs.
  for (const step of reached) for (const maker of makersOf(step, steps)) reached.add(maker);
  return reached;
}

function makersOf(step: StoredRowStep, steps: StoredRowStep[]): StoredRowStep[] {
  return steps.filter((other) => other !== step && other.to !== undefined && step.from?.includes(other.to));
}

/** Where a step begins with a count that none before it gave, something changed the rows out of sight. */
function withGaps(steps: RowStep[]): RowStep[] {
  const counts = new Set<number | null>();
  /** Whether a step so far may have given a count that is not among them. */
  let isOpen = true;
  return steps.flatMap((step, index) => {
    const { cellId, line, before, after, operation, times } = step;
    const isGap = !isOpen && before !== null && times === 1 && operation !== "concat" && !counts.has(before);
    if (index === 0 || (isOpen && before !== null && !counts.has(before))) isOpen = false;
    isOpen ||= after === null || times > 1;
    counts.add(before).add(after);
    const gap = { ...UNSEEN, operation: "unknown", cellId, line, after: before, detail: "before this line" };
    return isGap ? [gap, step] : [step];
  });
}

const UNSEEN = { before: null, after: null, unseen: true, detail: null, path: null, times: 1 };

function unseen({ cell, line }: Source, known: Pick<RowStep, "operation"> & Partial<RowStep>): RowStep {
  return { ...known, cellId: cell.cellId, line: line ?? 1, ...UNSEEN, ...known };
}

function toRowStep({ cell: { cellId } }: Source, step: StoredRowStep): RowStep {
  const { operation, line, before, after, unseen = false, detail = null, path = null, times = 1 } = step;
  return { operation, cellId, line, before, after, unseen, detail, path, times };
}
