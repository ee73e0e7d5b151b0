// Turns what the store knows of a project's artifacts into the files of its record.
import type { Mask } from "../../base/mask";
import { rootAgentId } from "../../base/root-agent";
import type { EnvironmentSnapshot } from "../../protocol/artifact";
import type { Cell, QuotedNumber } from "../../protocol/cell";
import type { Generation } from "../../protocol/generation";
import { RECORD_FOLDER, type SavedRecord, type SaveOptions } from "../../protocol/project-record";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { Archive } from "../provenance/archive/archive";
import { snapshotOfGeneration } from "../provenance/capture/environment";
import { portabilityOf } from "../provenance/export/portable";
import { Graph } from "../provenance/graph/graph";
import { remembered, type CellNode } from "../provenance/graph/nodes";
import { listArtifacts } from "../provenance/records";
import { cellsBehind, nearestBehind, resultsAmong } from "./choose";
import { readFolder, writeFolder } from "./folder";
import { digestOf, noFiles, runsIn, type EnvironmentFile, type KernelFile, type RecordFiles, type Run } from "./format";
import { ignoredByGit } from "./git";
import { SESSION_PREFIX } from "./receive";
import { gapsIn, secretsIn } from "./warnings";
import { withoutResult, withoutSecret } from "./withhold";

export interface SaveJob extends SaveOptions {
  archive: Archive;
  environments: EnvironmentCatalog;
  mask: Mask;
  /** By cell. */
  quoted: Map<string, QuotedNumber[]>;
}

export async function saveRecord(job: SaveJob): Promise<SavedRecord> {
  const { archive, quoted } = job;
  const { files: old } = await readFolder(archive.workspace);
  const all = await listArtifacts(archive, {});
  const results = resultsAmong(archive, all, runsIn(old));
  const graph = new Graph(archive.store);
  const cells = await cellsBehind(graph, [...results.flatMap(({ cellId }) => cellId ?? []), ...quoted.keys()]);
  const gone = new Set(all.flatMap(({ path, state }) => (state === "missing" ? path : [])));
  for (const { path } of results) gone.delete(path);

  const writer = new Writer(job, graph, old, gone);
  for (const cell of cells) await writer.add(cell);
  const { files } = writer;
  const ignored = await ignoredByGit(job.environments, archive.workspace, [`${RECORD_FOLDER}/cell.json`]);
  return {
    artifacts: results.map(({ path }) => path),
    cells: files.cell.size,
    ...(await writeFolder(archive.workspace, files)),
    warnings: [
      ...secretsIn(files),
      ...gapsIn(files, results),
      ...(ignored.size > 0 ? [`Git ignores ${RECORD_FOLDER}, so a commit would leave the record out.`] : []),
    ],
  };
}

class Writer {
  readonly files = noFiles();
  readonly #oldRuns: Map<string, Run>;
  readonly #environments = new Map<string, Promise<string>>();

  /** @param gone The paths of files that the project no longer has. */
  constructor(
    private readonly job: SaveJob,
    private readonly graph: Graph,
    private readonly old: RecordFiles,
    private readonly gone: Set<string>,
  ) {
    this.#oldRuns = runsIn(old);
  }

  /** In the order in which they ran. */
  async add(node: CellNode): Promise<void> {
    const { archive, mask } = this.job;
    const cell = archive.store.cells.get(node.cellId);
    // One that is still running has no record yet. One without code only marks a place in a received kernel.
    if (!cell?.endedAt || (cell.code === "" && archive.store.received.hasCell(cell.cellId))) return;
    const { language, author, repeats = cell.cellId } = cell;
    const code = mask.text(cell.code).split("\n");
    const file = remembered(this.files.cell, repeats, () => ({ language, author, code, runs: [] }));
    file.runs.push(await this.#runOf(cell, node));
    await this.#addKernel(node.generationId);
  }

  async #runOf(cell: Cell, node: CellNode): Promise<Run> {
    const { archive, mask, quoted } = this.job;
    const { store } = archive;
    const { cellId, startedAt, endedAt } = cell;
    const old = this.#oldRuns.get(cellId);
    const versions = store.versions.ofCell(cellId);
    const changing = {
      outputs: versions
        .map((row) => ({ ...row, gone: this.gone.has(row.path) || undefined }))
        .sort((a, b) => (a.path < b.path ? -1 : 1)),
      numbers: mask.all(quoted.get(cellId) ?? []),
    };
    const madeWith = old?.made && this.old.environment.get(old.made.environment);
    if (old && store.received.hasCell(cellId)) {
      if (old.made && madeWith) this.files.environment.set(old.made.environment, madeWith);
      return { ...old, ...changing };
    }
    const snapshot = versions[0] && store.snapshots.get(versions[0].snapshotId);
    // Answers that were saved on purpose once stay, unless the caller says otherwise.
    const keepsAnswers = this.job.answers ?? old?.answers.every(({ withheld }) => !withheld) ?? false;
    const answers = store.traces.answers(cellId).map((answer) => ({
      ...(keepsAnswers ? mask.all(answer) : withoutResult(answer)),
      waitedUntil: answer.afterSeq === undefined ? undefined : this.#startOf(answer.afterSeq),
    }));
    return {
      id: cellId,
      kernel: node.generationId,
      status: cell.status as Run["status"],
      ran: [startedAt, endedAt ?? startedAt],
      made: snapshot && {
        environment: await this.#addEnvironment(snapshot),
        commit: snapshot.gitCommit,
        dirty: snapshot.gitDirty,
      },
      needs: nearestBehind(this.graph, node),
      trace: mask.all(store.traces.step(cellId)?.trace ?? { effects: {} }),
      inputs: mask.all(store.traces.inputs(cellId).map(withoutSecret)),
      answers,
      findings: store.findings.ofCell(cellId),
      rows:
        store.findings.rowSteps(cellId)?.map((step) => ({ ...step, path: step.path && mask.text(step.path) })) ?? null,
      ...changing,
    };
  }

  #startOf(seq: number): string | undefined {
    const { graph, received } = this.job.archive.store;
    return (graph.cellAt(seq) ?? graph.cellAt(received.seqBefore(seq)))?.startedAt;
  }

  async #addKernel(generationId: string): Promise<void> {
    const { archive, environments } = this.job;
    const generation = this.files.kernel.has(generationId) ? undefined : archive.store.generations.get(generationId);
    if (!generation) return;
    // What is installed may have changed since the last save, which was nearer to the kernel's time.
    const before = this.old.kernel.get(generationId)?.environment ?? "";
    const pins = this.old.environment.get(before);
    if (pins) this.files.environment.set(before, pins);
    const environment = pins
      ? before
      : await this.#addEnvironment(await snapshotOfGeneration(archive, environments, generation));
    const { origin } = generation;
    const asOf = origin && archive.store.cells.get(origin.asOfCellId)?.startedAt;
    this.files.kernel.set(generationId, {
      ...placeOf(generation),
      environment,
      origin: origin && asOf ? { ...origin, asOf } : undefined,
    });
    if (origin && asOf) await this.#addKernel(origin.generationId);
  }

  #addEnvironment(snapshot: EnvironmentSnapshot): Promise<string> {
    const { environmentName, runtime, version, platform } = snapshot;
    const [packages, condaPackages] = [sorted(snapshot.packages), sorted(snapshot.condaPackages)];
    const pins = { runtime, version: version.split(/\s/)[0] ?? "", platform, packages, condaPackages };
    const id = digestOf(pins);
    return remembered(this.#environments, id, async () => {
      const name = environmentName.replace(/^.*[\\/]/, "");
      this.files.environment.set(
        id,
        this.old.environment.get(id) ?? { name, ...pins, ...(await portablePart(snapshot)) },
      );
      return id;
    });
  }
}

async function portablePart(snapshot: EnvironmentSnapshot): Promise<Pick<EnvironmentFile, "portable">> {
  const { packages, channels } = await portabilityOf([snapshot], "");
  return packages.size > 0 ? { portable: { packages: [...packages].sort(), channels } } : {};
}

/** A session's key may be a name that the user gave it. */
function placeOf(generation: Generation): Omit<KernelFile, "environment" | "origin"> {
  const { sessionKey, agentId, parentAgentId, language, role, seed, startedAt } = generation;
  const agent = (id: string): string | null => (id === rootAgentId(sessionKey) ? null : id);
  return {
    session: sessionKey.startsWith(SESSION_PREFIX) ? sessionKey.slice(SESSION_PREFIX.length) : digestOf(sessionKey),
    agent: agent(agentId),
    parent: parentAgentId === null ? undefined : agent(parentAgentId),
    language,
    role: role === "replay" ? "refresh" : role,
    seed,
    startedAt,
  };
}

function sorted(pins: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(pins).sort(([a], [b]) => (a < b ? -1 : 1)));
}
