// Takes the cells of a record into the store, where all else finds them as it finds those that ran here.
import { rootAgentId } from "../../base/root-agent";
import { toRef, type EnvironmentSnapshot } from "../../protocol/artifact";
import type { Cell } from "../../protocol/cell";
import { FINDING_LABELS } from "../../protocol/finding";
import type { Generation } from "../../protocol/generation";
import type { Trace } from "../store/schema/trace";
import type { Store } from "../store/store";
import type { Archive } from "../provenance/archive/archive";
import { Graph } from "../provenance/graph/graph";
import { remembered } from "../provenance/graph/nodes";
import { cellsBehind } from "./choose";
import { digestOf, type KernelFile, type RecordFiles, type Run } from "./format";

/** Keeps received sessions apart from the user's own, which may have the same names. */
export const SESSION_PREFIX = "record:";
/** Leaves room between cells for those that a later pull brings, and that ran between them. */
const SEQ_GAP = 4096;
const INCOMPLETE = "The project's record lacks a cell that this one needs.";

interface Arrival extends Pick<Cell, "language" | "author" | "code"> {
  run: Run;
  kernel: KernelFile;
  repeats: string | undefined;
  digest: string;
}

/**
 * Makes the received cells those of these files. Cells that ran here are left as they are.
 * @param isWhole Whether every file could be read. Otherwise nothing is let go of.
 * @returns What the record lacks, in sentences.
 */
export async function receive(archive: Archive, files: RecordFiles, isWhole: boolean): Promise<string[]> {
  const { store } = archive;
  const all = arrivalsIn(files);
  const known = store.received.digests();
  const isAbsent = (id: string): boolean => !all.has(id) && !store.graph.cell(id);
  // A record adds nothing to a kernel that ran here, whose environment is the user's own choice.
  const ranHere = ({ id, kernel }: Run): boolean =>
    store.cells.get(id)
      ? !store.received.hasCell(id)
      : store.generations.get(kernel) !== undefined && !store.received.snapshotOf(kernel);
  const arrivals = inOrder(all).filter(({ run }) => !ranHere(run));
  const isNew = ({ run, digest }: Arrival): boolean => known.get(run.id) !== digest;
  const stored = await keepContents(archive, arrivals.filter(isNew));
  const dropped = isWhole
    ? await unneeded(
        store,
        [...known.keys()].filter((id) => !all.has(id)),
      )
    : [];

  store.write(() => {
    // Another process may have taken up the same files meanwhile.
    const now = store.received.digests();
    const added = arrivals.filter(({ run, digest }) => now.get(run.id) !== digest);
    const places = new Map(added.map(({ run }) => [run.id, store.graph.cell(run.id)?.seq]));
    store.received.removeCells([...dropped, ...added.map(({ run }) => run.id).filter((id) => now.has(id))]);
    store.received.removeIdleGenerations();
    addGenerations(store, files, new Set(arrivals.map(({ run }) => run.kernel)));
    addCells(store, files, arrivals, places, stored);
    const horizons = horizonsOf(store, [...all.values()]);
    for (const arrival of arrivals) {
      const { run } = arrival;
      const trace = { ...(run.needs.some(isAbsent) ? doubted(run.trace) : run.trace), horizon: horizons.get(run.id) };
      const answers = run.answers.map(({ waitedUntil, ...answer }) =>
        waitedUntil === undefined ? answer : { ...answer, afterSeq: lastBegun(store, all, arrival, waitedUntil) },
      );
      store.traces.save(run.id, trace, run.inputs, answers);
      store.cells.save(cellOf(store, files, arrival));
    }
  });
  const runs = [...files.cell.values()].flatMap((file) => file.runs);
  return [
    ...runs.flatMap(({ needs }) => needs.filter(isAbsent).map((id) => `the cell ${id}`)),
    ...runs.flatMap(({ kernel }) => (files.kernel.has(kernel) ? [] : `kernel-${kernel}.json`)),
    ...[...files.kernel.values(), ...runs.flatMap(({ made }) => made ?? [])].flatMap(({ environment }) =>
      files.environment.has(environment) ? [] : `environment-${environment}.json`,
    ),
  ].filter((lack, index, lacks) => lacks.indexOf(lack) === index);
}

function arrivalsIn(files: RecordFiles): Map<string, Arrival> {
  const arrivals = new Map<string, Arrival>();
  const add = (run: Run, first: string, source: Pick<Arrival, "language" | "author" | "code">): void => {
    const kernel = files.kernel.get(run.kernel);
    if (!kernel) return;
    // The numbers that are quoted and the files that are gone change, and the cell is still the same one.
    const outputs = run.outputs.map(({ gone, ...output }) => output);
    const pins = files.environment.has(run.made?.environment ?? kernel.environment);
    const digest = digestOf([source, first, kernel, pins, { ...run, numbers: [], outputs }]);
    arrivals.set(run.id, { ...source, run, kernel, repeats: first === run.id ? undefined : first, digest });
  };
  for (const [first, { language, author, code, runs }] of files.cell) {
    for (const run of runs) add(run, first, { language, author, code: code.join("\n") });
  }
  // Variables are carried over as of some cell. If the results do not need that one, an empty cell marks its place.
  for (const { origin } of files.kernel.values()) {
    const language = files.kernel.get(origin?.generationId ?? "")?.language;
    if (!origin || !language || arrivals.has(origin.asOfCellId)) continue;
    const { asOfCellId: id, generationId: kernel, asOf } = origin;
    const nothing = { needs: [], inputs: [], outputs: [], answers: [], findings: [], rows: [], numbers: [] };
    const run: Run = { id, kernel, status: "ok", ran: [asOf, asOf], trace: { effects: {} }, ...nothing };
    add(run, id, { language, author: "user", code: "" });
  }
  return arrivals;
}

/** By their starts. Two machines' clocks may disagree, so what a cell took from another session comes before it. */
function inOrder(all: Map<string, Arrival>): Arrival[] {
  const byTime = [...all.values()].sort((a, b) => a.run.ran.join().localeCompare(b.run.ran.join(), "en"));
  const kernels = Map.groupBy(byTime, ({ run }) => run.kernel);
  const [met, ordered] = [new Set<Arrival>(), new Array<Arrival>()];
  const reach = (arrival: Arrival | undefined): void => {
    if (!arrival || met.has(arrival)) return;
    for (const earlier of kernels.get(arrival.run.kernel) ?? []) {
      if (earlier === arrival) break;
      reach(earlier);
    }
    if (met.has(arrival)) return;
    met.add(arrival);
    reach(all.get(arrival.repeats ?? ""));
    for (const other of arrival.run.needs.map((id) => all.get(id))) {
      if (other?.kernel.session !== arrival.kernel.session) reach(other);
    }
    ordered.push(arrival);
  };
  byTime.forEach(reach);
  return ordered;
}

/** Copies the results that the workspace has, for previews and for comparing. Gives the hashes of those that are stored. */
async function keepContents(archive: Archive, arrivals: Arrival[]): Promise<Set<string>> {
  const outputs = arrivals.flatMap(({ run }) => run.outputs);
  const files = await archive.hash(outputs.map(({ path }) => path));
  const present = outputs.filter(({ sha256 }, index) => files[index]?.sha256 === sha256);
  await archive.keep(present.map(({ path }) => path));
  const blobs = await archive.disk.run("stat", { paths: outputs.map(({ sha256 }) => archive.blobPath(sha256)) });
  return new Set(outputs.flatMap(({ sha256 }, index) => (blobs[index] ? sha256 : [])));
}

/** Those of these cells on which nothing rests that was made here. */
async function unneeded(store: Store, cellIds: string[]): Promise<string[]> {
  if (cellIds.length === 0) return [];
  const graph = new Graph(store);
  const cells = await cellsBehind(graph, store.received.ownResults());
  const origins = cells.map(({ generationId }) => graph.cells.generation(generationId)?.origin?.asOfCellId);
  const needed = new Set([...cells.map(({ cellId }) => cellId), ...origins]);
  return cellIds.filter((id) => !needed.has(id));
}

function addGenerations(store: Store, files: RecordFiles, ids: Set<string>): void {
  const kernels = [...files.kernel].filter(([id]) => ids.has(id));
  for (const [generationId, kernel] of kernels.sort(([, a], [, b]) => a.startedAt.localeCompare(b.startedAt, "en"))) {
    const snapshot = snapshotOf(files, kernel.environment, kernel);
    if (!store.generations.get(generationId)) store.generations.add(generationOf(generationId, kernel, snapshot));
    store.received.addGeneration(generationId, store.snapshots.add(snapshot));
  }
}

function generationOf(generationId: string, kernel: KernelFile, snapshot: EnvironmentSnapshot): Generation {
  const { session, agent, parent, language, role, seed, startedAt, origin } = kernel;
  const { environmentName, runtime, version, platform } = snapshot;
  const sessionKey = SESSION_PREFIX + session;
  const { asOf, ...from } = origin ?? {};
  return {
    generationId,
    sessionKey,
    agentId: agent ?? rootAgentId(sessionKey),
    parentAgentId: parent === undefined ? null : (parent ?? rootAgentId(sessionKey)),
    language,
    role,
    ordinal: 0,
    environment: { interpreter: "", environmentName, environmentRoot: "", runtime, version },
    requested: { name: environmentName, language, interpreter: "", root: "", kind: "system", version },
    placement: platform === null ? {} : { platform },
    origin: origin ? (from as Generation["origin"]) : null,
    seed,
    startedAt,
    endedAt: startedAt,
    endedReason: "closed",
    endedDetail: "It ran elsewhere, and came with the project's record.",
  };
}

function snapshotOf(files: RecordFiles, id: string, { language }: KernelFile, made?: Run["made"]): EnvironmentSnapshot {
  const unknown = { name: "unknown", runtime: language, version: "", platform: null, packages: {}, condaPackages: {} };
  const { name, ...pins } = files.environment.get(id) ?? unknown;
  const git = { gitCommit: made?.commit ?? null, gitDirty: made?.dirty };
  return { interpreter: "", environmentName: name, environmentRoot: "", ...pins, ...git };
}

/** @param places For each cell to add, the `seq` that it had if it is being replaced. */
function addCells(
  store: Store,
  files: RecordFiles,
  arrivals: Arrival[],
  places: Map<string, number | undefined>,
  stored: Set<string>,
): void {
  let waiting: Arrival[] = [];
  const add = (arrival: Arrival, seq: number): void => {
    const { run, digest } = arrival;
    store.cells.save(cellOf(store, files, arrival));
    store.received.addCell(run.id, digest, seq);
    const findings = run.findings.map((finding) => ({
      ...finding,
      id: digestOf([arrival.repeats ?? run.id, finding]),
      message: `${FINDING_LABELS[finding.kind]}. The project's record leaves out the details, which may hold data.`,
      telling: "said" as const,
    }));
    store.findings.save(run.id, findings, run.rows);
  };
  const addWaiting = (before = Infinity): void => {
    const from = store.received.seqBefore(Math.min(before, Number.MAX_SAFE_INTEGER));
    const step = Math.min(SEQ_GAP, Math.floor((before - from) / (waiting.length + 1)));
    if (step === 0) return;
    for (const [index, arrival] of waiting.entries()) add(arrival, from + (index + 1) * step);
    waiting = [];
  };
  for (const arrival of arrivals) {
    const seq = places.get(arrival.run.id);
    if (seq !== undefined) add(arrival, seq);
  }
  for (const arrival of arrivals) {
    const seq = store.graph.cell(arrival.run.id)?.seq;
    if (seq === undefined) waiting.push(arrival);
    else if (waiting.length > 0) addWaiting(seq);
  }
  addWaiting();

  const added = arrivals.filter(({ run }) => places.has(run.id));
  const snapshots = new Map<string, string>();
  for (const { run, kernel } of added.sort((a, b) => a.run.ran[1].localeCompare(b.run.ran[1], "en"))) {
    const { sessionKey = null, agentId = null } = store.generations.get(run.kernel) ?? {};
    const pins = run.made?.environment ?? kernel.environment;
    const snapshotId = remembered(snapshots, JSON.stringify([pins, run.made]), () =>
      store.snapshots.add(snapshotOf(files, pins, kernel, run.made)),
    );
    const maker = { sessionKey, agentId, cellId: run.id, generationId: run.kernel, snapshotId, signature: null };
    for (const { gone, ...output } of run.outputs) {
      store.versions.add(
        { ...output, ...maker, content: stored.has(output.sha256) ? "stored" : "not-stored" },
        run.ran[1],
      );
    }
  }
}

function cellOf(store: Store, files: RecordFiles, { run, kernel, language, author, code, repeats }: Arrival): Cell {
  const { sessionKey = "", agentId = "" } = store.generations.get(run.kernel) ?? {};
  const text = run.numbers.map((number) => `${number.label}: ${number.bound ?? ""}${number.text}\n`).join("");
  return {
    cellId: run.id,
    sessionKey,
    agentId,
    generationId: run.kernel,
    environmentName: files.environment.get(kernel.environment)?.name ?? null,
    language,
    code,
    author,
    status: run.status,
    outputs: text === "" ? [] : [{ type: "stream", name: "stdout", text }],
    quoted: run.numbers,
    error: null,
    note: null,
    artifacts: store.versions.ofCell(run.id).map(toRef),
    findings: [],
    undoable: [],
    subCalls: null,
    repeats,
    startedAt: run.ran[0],
    endedAt: run.ran[1],
  };
}

/** For each run, the `seq` of the last version that it could have read. */
function horizonsOf(store: Store, arrivals: Arrival[]): Map<string, number> {
  const runs = arrivals.map(({ run }) => run);
  const lastVersions = new Map(runs.map(({ id }) => [id, store.versions.ofCell(id).at(-1)?.seq ?? 0]));
  const ended = runs.toSorted((a, b) => b.ran[1].localeCompare(a.ran[1], "en"));
  const horizons = new Map<string, number>();
  let last = 0;
  for (const { id, ran, needs } of runs.sort((a, b) => a.ran[0].localeCompare(b.ran[0], "en"))) {
    for (let next = ended.at(-1); next && next.ran[1] <= ran[0] && next.id !== id; next = ended.at(-1)) {
      last = Math.max(last, lastVersions.get(next.id) ?? 0);
      ended.pop();
    }
    horizons.set(
      id,
      needs.reduce((most, other) => Math.max(most, lastVersions.get(other) ?? 0), last),
    );
  }
  return horizons;
}

/** The `seq` of the last cell of that session that had begun by then. */
function lastBegun(store: Store, all: Map<string, Arrival>, { kernel }: Arrival, time: string): number {
  const begun = [...all.values()].filter(
    (other) => other.kernel.session === kernel.session && other.run.ran[0] <= time,
  );
  return begun.reduce((most, { run }) => Math.max(most, store.graph.cell(run.id)?.seq ?? 0), 0);
}

function doubted(trace: Trace): Trace {
  const statements = trace.statements ?? [{ line: 1, effects: trace.effects }];
  return { ...trace, statements: statements.map((statement) => ({ ...statement, unseen: INCOMPLETE })) };
}
