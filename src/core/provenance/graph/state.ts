// The one place where an artifact's state is decided.
import { inSlices, mapInSlices, type Pausable } from "../../../base/pacing";
import type { ArtifactSummary, FileChange } from "../../../protocol/artifact";
import type { ArtifactState, Reason } from "../../../protocol/artifact-state";
import { toVersion, type VersionRow } from "../../store/tables/versions";
import type { Archive } from "../archive/archive";
import { ancestryOf, certainPart, type Ancestry } from "./ancestry";
import {
  causeAt,
  doubted,
  merged,
  NO_CAUSES,
  only,
  savedTo,
  through,
  toReason,
  type Cause,
  type Causes,
} from "./causes";
import { ReadChecks } from "./checking";
import type { Graph } from "./graph";
import type { Node, StatementNode } from "./nodes";

/** A version, and how the file at its path relates to it. */
export interface Subject {
  row: VersionRow;
  /** `original`: what the user had there before a cell replaced it. A number: that other version. */
  file: "same" | "missing" | "edited" | "original" | number;
}

/** The states of some versions, from one walk over all that lies behind them and one look at each file. */
export class States {
  private constructor(
    private readonly graph: Graph,
    private readonly ancestry: Ancestry,
    private readonly checks: ReadChecks,
    private readonly behind: Map<Node, Causes>,
  ) {}

  static async of(archive: Archive, graph: Graph, rows: VersionRow[]): Promise<States> {
    const nodesOf = (row: VersionRow): Node[] => [graph.version(row), graph.skippedWrites.nodeSince(row) ?? []].flat();
    return States.ofNodes(archive, graph, (await mapInSlices(rows, nodesOf)).flat());
  }

  static async ofNodes(archive: Archive, graph: Graph, targets: Node[]): Promise<States> {
    const ancestry = await inSlices(ancestryOf(graph, targets, "today"));
    const checks = await ReadChecks.of(archive, graph, ancestry.keys());
    return new States(graph, ancestry, checks, await inSlices(propagate(graph, ancestry, checks)));
  }

  summary(subject: Subject): ArtifactSummary {
    const { changes, doubts } = this.#causes(subject);
    const state = stateOf(subject, changes, doubts);
    return {
      ...toVersion(subject.row),
      state,
      reasons: [...changes, ...doubts].map(toReason),
      stale: state !== "current" && state !== "unknown",
      changes: toFileChanges(changes),
    };
  }

  /** The first few changes behind any node, such as the value of a variable. */
  changesBehind(node: Node): Reason[] {
    return (this.behind.get(node)?.changes ?? []).map(toReason);
  }

  /** A summary has only the first few. */
  *allChanges(subject: Subject): Pausable<FileChange[]> {
    const changes = [...this.#causes(subject).changes];
    if (changes.length === 0) return [];
    for (const node of (yield* certainPart(this.ancestry, this.graph.version(subject.row))).keys()) {
      changes.push(...(this.checks.causes.get(node)?.changes ?? []));
    }
    return toFileChanges(changes);
  }

  #causes({ row, file }: Subject): Pick<Causes, "changes" | "doubts"> {
    const { path, cellId } = row;
    if (file === "original") {
      const detail = "This is your own file again, as it was before a cell replaced it.";
      return { changes: [], doubts: [causeAt(path, { kind: "unknown", detail })] };
    }
    const behind = this.behind.get(this.graph.version(row)) ?? NO_CAUSES;
    const madeAt = (cellId === null ? undefined : this.graph.cells.get(cellId)?.seq) ?? 0;
    const skipped = this.graph.skippedWrites.nodeSince(row);
    const { doubts } = through((skipped && this.behind.get(skipped)) ?? NO_CAUSES, path);
    const all = [...ownCauses({ row, file }), ...changesAt(behind, madeAt), ...behind.doubts, ...doubts];
    const distinct = all.filter(({ key }, index) => all.findIndex((other) => other.key === key) === index);
    return {
      changes: distinct.filter(({ kind }) => kind !== "unknown"),
      doubts: distinct.filter(({ kind }) => kind === "unknown"),
    };
  }
}

/** For each statement, a file behind it that has changed since it was read. What it showed is then out of date. */
export async function changesBehind(
  archive: Archive,
  graph: Graph,
  statements: StatementNode[],
): Promise<(string | undefined)[]> {
  const ancestry = await inSlices(ancestryOf(graph, statements, "today"));
  const behind = await inSlices(propagate(graph, ancestry, await ReadChecks.of(archive, graph, ancestry.keys())));
  return statements.map((statement) => changesAt(behind.get(statement) ?? NO_CAUSES, statement.cell.seq)[0]?.first);
}

/** After an edit in place, what is made from the values that were saved is as good as made from the file. */
function changesAt({ changes, overwrites }: Causes, madeAt: number): Cause[] {
  return [...changes, ...overwrites.filter(({ saved, cellSeq }) => !saved || madeAt < cellSeq)];
}

function stateOf({ file }: Subject, changes: Cause[], doubts: Cause[]): ArtifactState {
  if (file === "missing" || file === "edited") return file;
  return changes.length > 0 ? "stale" : doubts.length > 0 ? "unknown" : "current";
}

/** These do not travel: a file that no cell wrote is raw data to those that read it. */
function ownCauses({ row: { path, cellId, attribution, sessionKey }, file }: Subject): Cause[] {
  if (file === "missing") return [causeAt(path, { kind: "deleted" })];
  if (file === "edited") return [causeAt(path, { kind: "modified" })];
  if (file !== "same") return [causeAt(path, { kind: "modified", detail: `The file is now version ${file}.` })];
  if (cellId !== null || attribution === "observed") return [];
  const detail =
    sessionKey === null
      ? "This is your own file: no cell wrote it."
      : "No cell is known to have written this file, so its inputs are not known.";
  return [causeAt(path, { kind: "unknown", detail })];
}

function* propagate(graph: Graph, ancestry: Ancestry, checks: ReadChecks): Pausable<Map<Node, Causes>> {
  const behind = new Map<Node, Causes>();
  for (const [node, sources] of ancestry) {
    const inherited = sources.map((source) => behind.get(source) ?? NO_CAUSES);
    let causes = merged([checks.causes.get(node) ?? doubtOf(graph, node), ...inherited]);
    if (node.type === "version") causes = through(causes, node.row.path);
    else if (node.type === "junction" && node.maybe) causes = doubted(causes, node.maybe);
    const saved = checks.savedValues.get(node);
    if (saved) causes = savedTo(causes, saved);
    if (causes !== NO_CAUSES) behind.set(node, causes);
    yield;
  }
  return behind;
}

function doubtOf(graph: Graph, node: Node): Causes {
  const doubt = (detail: string): Causes => only(causeAt(undefined, { kind: "unknown", detail }));
  if (node.type === "statement") return node.doubt === null ? NO_CAUSES : doubt(node.doubt);
  if (node.type !== "version" || node.row.cellId === null) return NO_CAUSES;
  const { path, cellId, attribution } = node.row;
  if (!graph.cells.get(cellId)) return doubt(`The cell that wrote ${path} is no longer on record.`);
  return attribution === "ambiguous"
    ? doubt(`Something else that ran at the time may have written ${path}.`)
    : NO_CAUSES;
}

function toFileChanges(causes: Cause[]): FileChange[] {
  const changes = new Map<string, FileChange>();
  for (const { first: path = "", kind } of causes) {
    if (!changes.has(path)) changes.set(path, { path, change: kind === "deleted" ? kind : "modified" });
  }
  return [...changes.values()];
}
