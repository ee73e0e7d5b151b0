import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { ArtifactEnvironment, ArtifactSummary, FileChange, ProvenanceRecord } from "../../protocol/artifact";
import type { Reason } from "../../protocol/artifact-state";
import type { Input } from "../store/schema/trace";
import { toVersion, type VersionRow } from "../store/tables/versions";
import type { Archive } from "./archive/archive";
import type { Fingerprint } from "./archive/disk";
import { MAX_STORED_BYTES } from "./archive/limits";
import { labelOf } from "./archive/paths";
import { sliceOf } from "./slice";

const CELLS_PER_TURN = 20;

interface Reads {
  inputs: Input[];
  mayBeMissing: boolean;
  /** They were read on another machine, so the files here say nothing of them. */
  elsewhere: boolean;
}

/** Without a number: the version that the file on disk is, else the last one. */
export async function findVersion(archive: Archive, path: string, version?: number): Promise<VersionRow | undefined> {
  await archive.settled();
  const label = labelOf(archive.workspace, path);
  if (version !== undefined) return archive.versions.get(label, version);
  const latest = archive.versions.latest(label);
  if (!latest || latest.version === 1) return latest;
  const [sha256] = await currentHashes(archive, [latest]);
  return (sha256 ? archive.versions.matching(label, sha256) : undefined) ?? latest;
}

export async function recordOf(archive: Archive, row: VersionRow): Promise<ProvenanceRecord> {
  const reads = readsOf(archive, row.cellId);
  const [summary] = await summarize(archive, [row], new Map([[row.cellId, reads]]));
  return {
    ...(summary as ArtifactSummary),
    code: row.cellId === null ? null : (archive.store.cells.get(row.cellId)?.code ?? null),
    inputs: reads.inputs.map(({ path, sha256 }) => ({ path, sha256 })),
    inputsMayBeMissing: reads.mayBeMissing,
    environment: environmentOf(archive, row),
    notes: notesOn(row, reads),
  };
}

export async function summariesOf(archive: Archive, rows: VersionRow[]): Promise<ArtifactSummary[]> {
  const reads = new Map<string | null, Reads>();
  for (const { cellId } of rows) {
    if (reads.has(cellId)) continue;
    if (reads.size % CELLS_PER_TURN === CELLS_PER_TURN - 1) await nextTurn();
    reads.set(cellId, readsOf(archive, cellId));
  }
  return summarize(archive, rows, reads);
}

export async function dependentsOf(archive: Archive, path: string): Promise<ArtifactSummary[]> {
  const sources = new Set([labelOf(archive.workspace, path)]);
  const rows = archive.versions.newest({}).sort((a, b) => a.seq - b.seq);
  const made = rows.filter(
    (row) => readsOf(archive, row.cellId).inputs.some((input) => sources.has(input.path)) && sources.add(row.path),
  );
  return summariesOf(archive, made);
}

export function environmentOf(archive: Archive, row: VersionRow): ArtifactEnvironment {
  return { ...archive.snapshots.get(row.snapshotId), provenance: row.generationId === null ? "assumed" : "recorded" };
}

/** How a file differs from what a cell read; null when it does not, or when that cannot be known. */
export function changeOf(input: Input, file: Fingerprint | null | undefined): FileChange["change"] | null {
  if (input.kind !== undefined || input.keyId !== undefined) return null;
  if (!file) return "deleted";
  if (input.signature !== undefined) return file.signature === input.signature ? null : "modified";
  return input.sha256 !== null && file.sha256 === input.sha256 ? null : "modified";
}

/** @param reads By cell: the files of one cell have the same inputs. */
async function summarize(
  archive: Archive,
  rows: VersionRow[],
  reads: Map<string | null, Reads>,
): Promise<ArtifactSummary[]> {
  const paths = [...new Set([...reads.values()].flatMap(({ inputs }) => inputs.map(({ path }) => path)))];
  const [files, hashes] = await Promise.all([archive.hash(paths), currentHashes(archive, rows)]);
  const fileAt = new Map(paths.map((path, index) => [path, files[index]]));
  const changesOf = ({ inputs, elsewhere }: Reads): FileChange[] =>
    inputs.flatMap((input) => {
      const change = input.replaced ? null : changeOf(input, fileAt.get(input.path));
      return change && !(elsewhere && change === "deleted") ? [{ path: input.path, change }] : [];
    });
  const changed = new Map([...reads].map(([cellId, ofCell]) => [cellId, changesOf(ofCell)]));
  return rows.map((row, index) => {
    const changes = changed.get(row.cellId)?.filter(({ path }) => path !== row.path) ?? [];
    const sha256 = hashes[index];
    if (sha256 !== row.sha256)
      changes.unshift({ path: row.path, change: sha256 === undefined ? "deleted" : "modified" });
    const reasons = changes.map(({ path, change }): Reason => ({
      kind: change,
      paths: [...new Set([path, row.path])],
    }));
    if (reads.get(row.cellId)?.mayBeMissing)
      reasons.push({ kind: "unknown", paths: [row.path], detail: "Not all that its code read could be seen." });
    const behind = changes.length > 0 ? "stale" : reasons.length > 0 ? "unknown" : "current";
    const state = sha256 === undefined ? "missing" : sha256 === row.sha256 ? behind : "edited";
    return { ...toVersion(row), state, reasons, stale: changes.length > 0, changes };
  });
}

/** Undefined where there is no file. A large one that has kept its size and time is not read again. */
async function currentHashes(archive: Archive, rows: VersionRow[]): Promise<(string | null | undefined)[]> {
  const large = rows.filter(({ bytes }) => bytes > MAX_STORED_BYTES);
  const paths = large.map(({ path }) => join(archive.workspace, path));
  const facts = large.length > 0 ? await archive.disk.run("stat", { paths }) : [];
  const untouched = new Set(large.filter(({ signature }, index) => facts[index]?.signature === signature));
  const unsure = rows.filter((row) => row.kind === "file" && !untouched.has(row));
  const files = await archive.hash(unsure.map(({ path }) => path));
  const found = new Map(unsure.map((row, index) => [row, files[index]?.sha256]));
  return rows.map((row) => (found.has(row) ? found.get(row) : row.sha256));
}

function readsOf(archive: Archive, cellId: string | null): Reads {
  if (cellId === null) return { inputs: [], mayBeMissing: true, elsewhere: false };
  const { steps, importers } = sliceOf(archive, [cellId], "data");
  const modules = importers.flatMap((step) =>
    archive.traces.inputs(step.cellId).filter(({ path }) => path.endsWith(".py")),
  );
  const read = [...modules, ...steps.flatMap((step) => archive.traces.inputs(step.cellId))];
  // A file that was handed to other code and then changed is more likely its output than its input.
  const likely = read.filter(({ inferred, replaced }) => !(inferred && replaced));
  const generations = [...new Set(steps.map(({ generationId }) => generationId))];
  return {
    inputs: [...new Map(likely.map((input) => [`${input.path}\0${input.sha256 ?? ""}`, input])).values()],
    mayBeMissing: steps.length === 0 || steps.some(({ trace }) => trace.unseen),
    elsewhere: generations.some((id) => archive.store.generations.get(id)?.requested.launcher !== undefined),
  };
}

function notesOn(row: VersionRow, reads: Reads): string[] {
  const limit = `${MAX_STORED_BYTES / 1024 / 1024} MB`;
  const notes: [applies: boolean, text: string][] = [
    [row.cellId === null, "No cell is known to have written this file, so its environment is assumed."],
    [
      row.cellId !== null && row.attribution === "inferred",
      "The kernel did not see this write. The file changed while this cell ran compiled code, R or a subprocess.",
    ],
    [row.attribution === "ambiguous", "Something else that ran at the same time could also have written this file."],
    [row.content === "too-large", `The file is larger than ${limit}, so it was hashed but not copied.`],
    [row.content === "freed", "The content of this version was freed; its hash remains."],
    [row.content === "not-stored", "The content of this version could not be stored; its hash remains."],
    [
      row.cellId !== null && reads.mayBeMissing,
      "Inputs may be missing: compiled code, R or a subprocess ran, and not all that they read can be seen.",
    ],
    [
      reads.inputs.some(({ sha256 }) => sha256 === null),
      "An input has no hash: it was too large, or it changed first.",
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, text]) => text);
}
