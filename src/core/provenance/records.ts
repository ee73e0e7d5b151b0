// What callers are told of artifacts: summaries, and the whole record of one.
import { AssayError } from "../../base/errors";
import { inSlices, mapInSlices, type Pausable } from "../../base/pacing";
import {
  authorOf,
  type ArtifactEnvironment,
  type ArtifactFilter,
  type ArtifactInput,
  type ArtifactSummary,
  type ProvenanceRecord,
} from "../../protocol/artifact";
import type { VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import { MAX_LISTED_ARTIFACTS, MAX_STORED_BYTES } from "./archive/limits";
import { labelOf } from "./archive/paths";
import { ancestryOf, certainPart } from "./graph/ancestry";
import { downstreamOf, madeFrom } from "./graph/dependents";
import { Graph } from "./graph/graph";
import { remembered, type ReadNode } from "./graph/nodes";
import { States, type Subject } from "./graph/state";
import { subjectsOf } from "./graph/subjects";
import { findingsOf } from "./tables/findings";

const ROWS_PER_READ = 1000;

interface Reads {
  inputs: ArtifactInput[];
  /** Why there may be more, in sentences. */
  doubts: string[];
}

/** Without a number: the version that the file on disk is, else the last one. */
export async function findVersion(archive: Archive, path: string, version?: number): Promise<VersionRow | undefined> {
  await archive.settled();
  const label = labelOf(archive.workspace, path);
  if (version !== undefined) return archive.versions.get(label, version);
  const latest = archive.versions.latest(label);
  if (!latest || latest.version === 1) return latest;
  return (await subjectsOf(archive, [latest]))[0]?.row;
}

/** For each path, the version that its file is, else the last one. */
export async function listArtifacts(archive: Archive, filter: ArtifactFilter): Promise<ArtifactSummary[]> {
  return summariesOf(archive, new Graph(archive.store), await allSubjects(archive, filter));
}

export async function allSubjects(archive: Archive, filter: ArtifactFilter = {}): Promise<Subject[]> {
  await archive.settled();
  const rows = await inSlices(newestVersions(archive, filter));
  return subjectsOf(archive, rows, ({ sessionKey }) => sessionKey === (filter.sessionKey ?? sessionKey));
}

/** Null for each path that is no artifact. */
export async function statusesOf(archive: Archive, paths: string[]): Promise<(ArtifactSummary | null)[]> {
  await archive.settled();
  const latest = await mapInSlices(paths, (path) => archive.versions.latest(labelOf(archive.workspace, path)));
  const rows = latest.filter((row) => row !== undefined);
  const summaries = (await summariesOf(archive, new Graph(archive.store), await subjectsOf(archive, rows))).values();
  return latest.map((row) => (row ? (summaries.next().value ?? null) : null));
}

export async function dependentsOf(archive: Archive, path: string): Promise<ArtifactSummary[]> {
  await archive.settled();
  const source = labelOf(archive.workspace, path);
  const paths = await inSlices(downstreamOf(archive.store, source));
  const latest = (await mapInSlices(paths, (other) => archive.versions.latest(other) ?? [])).flat();
  const candidates = (await subjectsOf(archive, latest)).filter(({ file }) => file !== "original");
  const graph = new Graph(archive.store);
  return summariesOf(archive, graph, await inSlices(madeFrom(graph, source, candidates)));
}

export async function recordOf(archive: Archive, row: VersionRow): Promise<ProvenanceRecord> {
  const graph = new Graph(archive.store);
  const [subject = { row, file: "missing" }] = await subjectsOf(archive, [row], () => false);
  const states = await States.of(archive, graph, [row]);
  const reads = await inSlices(readsOf(graph, row));
  return {
    ...states.summary(subject),
    changes: await inSlices(states.allChanges(subject)),
    code: row.cellId === null ? null : (archive.store.cells.get(row.cellId)?.code ?? null),
    inputs: reads.inputs,
    inputsMayBeMissing: row.cellId === null ? authorOf(row) !== "file-tool" : reads.doubts.length > 0,
    environment: environmentOf(archive, row),
    findings: await inSlices(findingsOf(graph, row)),
    notes: notesOn(row, reads, archive.store.received.hasCell(row.cellId ?? "")),
  };
}

/** Adds to each the code that wrote it, and the files that went into it. */
export async function withOrigins(
  { store, versions }: Archive,
  summaries: ArtifactSummary[],
): Promise<(ArtifactSummary & Pick<ProvenanceRecord, "code" | "inputs">)[]> {
  const graph = new Graph(store);
  const codes = new Map<string, string | null>();
  const codeOf = (cellId: string): string | null =>
    remembered(codes, cellId, () => store.cells.get(cellId)?.code ?? null);
  function* all(): Pausable<Awaited<ReturnType<typeof withOrigins>>> {
    const found = [];
    for (const summary of summaries) {
      const row = versions.get(summary.path, summary.version);
      const inputs = row ? (yield* readsOf(graph, row)).inputs : [];
      found.push({ ...summary, inputs, code: summary.cellId === null ? null : codeOf(summary.cellId) });
    }
    return found;
  }
  return inSlices(all());
}

export function environmentOf(archive: Archive, row: VersionRow): ArtifactEnvironment {
  return { ...archive.snapshots.get(row.snapshotId), provenance: row.generationId === null ? "assumed" : "recorded" };
}

async function summariesOf(archive: Archive, graph: Graph, subjects: Subject[]): Promise<ArtifactSummary[]> {
  const states = await States.of(
    archive,
    graph,
    subjects.map(({ row }) => row),
  );
  return mapInSlices(subjects, (subject) => states.summary(subject));
}

function* newestVersions({ versions }: Archive, filter: ArtifactFilter): Pausable<VersionRow[]> {
  const wanted = filter.limit === undefined || filter.limit < 0 ? Infinity : filter.limit;
  if (wanted > MAX_LISTED_ARTIFACTS && versions.hasMorePathsThan(MAX_LISTED_ARTIFACTS, filter)) {
    const limit = MAX_LISTED_ARTIFACTS.toLocaleString("en-US");
    throw new AssayError("provenance.too-large", `There are more than ${limit} artifacts, too many for one list.`, {
      remedy: "List those of one session, or ask for a page at a time with `limit` and `after`.",
    });
  }
  const rows: VersionRow[] = [];
  for (let more = true; more && rows.length < wanted; yield) {
    const limit = Math.min(ROWS_PER_READ, wanted - rows.length);
    const page = versions.newest({ ...filter, after: rows.at(-1)?.path ?? filter.after, limit });
    rows.push(...page);
    more = page.length === limit;
  }
  return rows;
}

/** The files that the writing statements read, and those that built their variables. */
function* readsOf(graph: Graph, row: VersionRow): Pausable<Reads> {
  const target = graph.version(row);
  const reads: ReadNode[] = [];
  const doubts = new Set<string>();
  for (const node of (yield* certainPart(yield* ancestryOf(graph, [target], "not"), target)).keys()) {
    if (node.type === "statement" && node.doubt !== null) doubts.add(node.doubt);
    if (node.type === "read" && !node.own && !node.input.kind) reads.push(node);
    yield;
  }
  const inputs = new Map<string, ArtifactInput>();
  for (const { input } of reads.sort((a, b) => a.cell.seq - b.cell.seq)) {
    const { path, sha256 } = input;
    inputs.set(`${path}\0${sha256 ?? ""}`, { path, sha256 });
    yield;
  }
  return { inputs: [...inputs.values()], doubts: [...doubts] };
}

function notesOn(row: VersionRow, reads: Reads, isReceived: boolean): string[] {
  const limit = `${MAX_STORED_BYTES / 1024 / 1024} MB`;
  const doubts = reads.doubts.slice(0, 3).join(" ");
  const notes: [applies: boolean, text: string][] = [
    [authorOf(row) === "file-tool", "The model wrote this file itself, with a file tool. No code made it."],
    [authorOf(row) === "unknown", "No cell is known to have written this file, so its environment is assumed."],
    [
      row.cellId !== null && row.attribution === "inferred",
      "The kernel did not see this write. The file changed while this cell ran compiled code, R or a subprocess.",
    ],
    [row.attribution === "ambiguous", "Something else that ran at the same time could also have written this file."],
    [row.content === "too-large", `The file is larger than ${limit}, so it was hashed but not copied.`],
    [row.content === "freed", "The content of this version was freed; its hash remains."],
    [isReceived, "This version came with a record. Its cell ran elsewhere, and what it printed is not here."],
    [row.content === "not-stored" && !isReceived, "The content of this version could not be stored; its hash remains."],
    [
      reads.doubts.length > 0,
      `Inputs may be missing: ${doubts.replace(/^(A|An|The|Compiled)\b/, (first) => first.toLowerCase())}`,
    ],
    [
      reads.inputs.some(({ sha256 }) => sha256 === null),
      "An input has no hash: it was too large, or it changed first.",
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, text]) => text);
}
