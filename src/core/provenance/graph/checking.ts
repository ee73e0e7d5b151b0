// Compares what statements read with the workspace today, and sets aside the changes that the work itself made.
import { inSlices, type Pausable } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import { cellSeqOf } from "../../store/tables/graph";
import type { Archive } from "../archive/archive";
import { compareInputs, type InputChange } from "../archive/input-changes";
import { causeAt, NO_CAUSES, only, type Causes } from "./causes";
import { Descent } from "./descent";
import type { Graph } from "./graph";
import type { Node, ReadNode } from "./nodes";

/** What is wrong with each read itself. Those that still hold are left out. */
export async function checkReads(archive: Archive, graph: Graph, nodes: Iterable<Node>): Promise<Map<Node, Causes>> {
  const descent = new Descent(graph);
  const expected = await inSlices(
    (function* () {
      const inputs = [];
      for (const read of nodes) {
        const input = read.type === "read" ? graph.originOf(read).expected : undefined;
        if (input && read.type === "read") inputs.push({ ...input, read });
        yield;
      }
      return inputs;
    })(),
  );
  const changes = await compareInputs(archive, expected, {
    isMadeFrom: (version, { read }) => descent.isMadeFrom(version, read),
  });
  const differing = expected.flatMap(({ read }, index) => {
    const change = changes[index];
    return change && change.kind !== "same" ? [{ read, change: { ...change, kind: change.kind } }] : [];
  });
  const paths = [...new Set(differing.flatMap(({ read: { input } }) => (input.kind ? [] : input.path)))];
  const files = await archive.hash(paths);
  const hashes = new Map(paths.map((path, index) => [path, files[index]?.sha256]));
  return inSlices(
    (function* () {
      const found = new Map<Node, Causes>();
      for (const { read, change } of differing) {
        found.set(read, yield* judge(graph, descent, read, change, hashes.get(read.input.path)));
        yield;
      }
      return found;
    })(),
  );
}

type Change = Omit<InputChange, "kind"> & { kind: Exclude<InputChange["kind"], "same"> };

function* judge(
  graph: Graph,
  descent: Descent,
  read: ReadNode,
  { kind, part, detail }: Change,
  sha256: string | null | undefined,
): Pausable<Causes> {
  const { path, replaced } = read.input;
  const doubt = (why: string): Causes => only(causeAt(path, { kind: "unknown", detail: why }));
  const cause = causeAt(path, { kind, part, detail });
  if (kind === "deleted") {
    if (wasClearedAway(graph, read)) return NO_CAUSES;
    const elsewhere = graph.cells.generation(read.cell.generationId)?.requested.launcher !== undefined;
    const mayBeThere = elsewhere && !graph.originOf(read).version;
    return mayBeThere ? doubt(`${path} was read through a launcher, and is not on this machine.`) : only(cause);
  }
  if (replaced && !isInside(path))
    return doubt(`${path} is outside the workspace, and the code that read it changed it.`);

  const onDisk = sha256 ? graph.store.versions.matching(path, sha256) : undefined;
  const editor = onDisk?.cellId ? graph.cells.get(onDisk.cellId) : undefined;
  if (!onDisk || !editor || !(yield* descent.searching(onDisk, read))) return only(cause);
  // The file was edited in place, from this very read. Only what was made before that edit is older than the file.
  return replaced ? NO_CAUSES : { ...NO_CAUSES, overwritten: { cause, cellSeq: editor.seq } };
}

/** The cell that read the file removed it, or it was an intermediate file and a later cell did. */
function wasClearedAway(graph: Graph, read: ReadNode): boolean {
  const { path, replaced, kind } = read.input;
  const removal = graph.store.graph.lastUnversionedWrite(path);
  if (removal === undefined || cellSeqOf(removal) < read.cell.seq) return false;
  const maker = graph.store.versions.latest(path)?.cellId;
  const madeAt = maker ? graph.cells.get(maker)?.seq : undefined;
  if ((madeAt ?? 0) >= cellSeqOf(removal)) return false;
  const { version, writers } = graph.originOf(read);
  const isIntermediate = kind === undefined ? Boolean(version?.cellId) || writers.length > 0 : madeAt !== undefined;
  return replaced === true || isIntermediate;
}
