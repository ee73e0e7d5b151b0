// Compares what statements read with the workspace today, and sets aside the changes that the work itself made.
import { inSlices, type Pausable } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import type { Input } from "../../store/schema/trace";
import { cellSeqOf } from "../../store/tables/graph";
import type { Archive } from "../archive/archive";
import { compareInputs } from "../archive/input-changes";
import { causeAt, NO_CAUSES, only, type Cause, type Causes } from "./causes";
import { Descent } from "./descent";
import type { Graph } from "./graph";
import { remembered, type Node, type ReadNode } from "./nodes";

export class ReadChecks {
  /** What is wrong with each read itself. Those that still hold are left out. */
  readonly causes = new Map<Node, Causes>();
  /** For each value that was saved over a file from which it was made, the paths of those files. */
  readonly savedValues = new Map<Node, Set<string>>();
  readonly #descent: Descent;

  private constructor(private readonly graph: Graph) {
    this.#descent = new Descent(graph);
  }

  static async of(archive: Archive, graph: Graph, nodes: Iterable<Node>): Promise<ReadChecks> {
    const checks = new ReadChecks(graph);
    const expected = await inSlices(expectedBy(graph, nodes));
    const changes = await compareInputs(archive, expected, {
      isMadeFrom: (version, { read }) => checks.#descent.isMadeFrom(version, read),
    });
    const differing = new Map<ReadNode, Cause>();
    for (const [index, { kind, part, detail }] of changes.entries()) {
      const read = expected[index]?.read;
      if (read && kind !== "same") differing.set(read, causeAt(read.input.path, { kind, part, detail }));
    }
    const paths = [...new Set([...differing.keys()].flatMap(({ input }) => (input.kind ? [] : input.path)))];
    const files = await archive.hash(paths);
    await inSlices(checks.#judgeAll(differing, new Map(paths.map((path, index) => [path, files[index]?.sha256]))));
    return checks;
  }

  *#judgeAll(differing: Map<ReadNode, Cause>, hashes: Map<string, string | null | undefined>): Pausable<void> {
    for (const [read, cause] of differing) {
      this.causes.set(read, yield* this.#judge(read, cause, hashes.get(read.input.path)));
      yield;
    }
  }

  *#judge(read: ReadNode, cause: Cause, sha256: string | null | undefined): Pausable<Causes> {
    const { graph } = this;
    const { path, replaced } = read.input;
    const doubt = (detail: string): Causes => only(causeAt(path, { kind: "unknown", detail }));
    if (cause.kind === "deleted") {
      if (wasClearedAway(graph, read)) return NO_CAUSES;
      const elsewhere = graph.cells.generation(read.cell.generationId)?.requested.launcher !== undefined;
      const mayBeThere = elsewhere && !graph.originOf(read).version;
      return mayBeThere ? doubt(`${path} was read through a launcher, and is not on this machine.`) : only(cause);
    }
    if (replaced && !isInside(path))
      return doubt(`${path} is outside the workspace, and the code that read it changed it.`);

    if (cause.kind === "unknown" && !replaced) return only(cause);
    const onDisk = sha256 ? graph.store.versions.matching(path, sha256) : undefined;
    const editor = onDisk?.cellId ? graph.cells.get(onDisk.cellId) : undefined;
    if (!onDisk || !editor || !(yield* this.#descent.searching(onDisk, read))) return only(cause);
    // The file was edited in place, from this very read.
    if (replaced) return NO_CAUSES;
    const writers = editor.writers.get(path) ?? editor.statements;
    for (const node of writers.flatMap((writer) => [writer, ...graph.sources(writer)])) {
      remembered(this.savedValues, node, () => new Set<string>()).add(path);
    }
    return { ...NO_CAUSES, overwrites: [{ ...cause, cellSeq: editor.seq, saved: false }] };
  }
}

function* expectedBy(graph: Graph, nodes: Iterable<Node>): Pausable<(Input & { read: ReadNode })[]> {
  const inputs = [];
  for (const read of nodes) {
    if (read.type !== "read") continue;
    const { expected } = graph.originOf(read);
    if (expected) inputs.push({ ...expected, read });
    yield;
  }
  return inputs;
}

/** The cell that read the file removed it, or it was an intermediate file and a later cell did. */
export function wasClearedAway(graph: Graph, read: ReadNode): boolean {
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
