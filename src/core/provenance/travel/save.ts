// Turns what the store knows of a project's artifacts into the files of its record.
import { MASKED, type Mask } from "../../../base/mask";
import { mapInSlices } from "../../../base/pacing";
import { isInside } from "../../../base/paths";
import { rootAgentId } from "../../../base/root-agent";
import { counted, listed } from "../../../base/text";
import type { ArtifactSummary, EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Cell, QuotedNumber } from "../../../protocol/cell";
import type { Generation } from "../../../protocol/generation";
import { RECORD_FOLDER, type SavedRecord, type SaveOptions } from "../../../protocol/project-record";
import type { EnvironmentCatalog } from "../../environments/catalog";
import type { Archive } from "../archive/archive";
import { snapshotOfGeneration } from "../capture/environment";
import { portabilityOf } from "../export/portable";
import { Graph } from "../graph/graph";
import { remembered, type CellNode } from "../graph/nodes";
import { listArtifacts } from "../records";
import { cellsBehind, nearestBehind, resultsAmong } from "./choose";
import { readFolder, writeFolder } from "./folder";
import { digestOf, noFiles, runsIn, type EnvironmentFile, type KernelFile, type RecordFiles, type Run } from "./format";
import { SESSION_PREFIX } from "./receive";
import { looksLikeSecret, withoutResult, withoutSecret } from "./withhold";

const MAX_LISTED = 5;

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
  return {
    artifacts: results.map(({ path }) => path),
    cells: files.cell.size,
    ...(await writeFolder(archive.workspace, files)),
    warnings: [...secretsIn(files), ...(await gapsIn(files, results))],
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
      trace: store.traces.step(cellId)?.trace ?? { effects: {} },
      inputs: store.traces.inputs(cellId).map(withoutSecret),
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

function secretsIn(files: RecordFiles): string[] {
  return [...files.cell].flatMap(([id, { code }]) =>
    code.flatMap((line, index) => {
      const where = `Line ${index + 1} of the code in ${RECORD_FOLDER}/cell-${id}.json`;
      if (MASKED.test(line))
        return `${where} held a secret. It is masked, so that cell may fail elsewhere. Have it read the value from .env.`;
      return looksLikeSecret(line) ? `${where} looks like a secret. Look at it before you commit.` : [];
    }),
  );
}

/** What will not work, or not hold, in a clone. */
async function gapsIn(files: RecordFiles, results: ArtifactSummary[]): Promise<string[]> {
  const runs = [...runsIn(files).values()];
  const paths = await mapInSlices(runs, ({ inputs }) => inputs.filter(({ kind }) => !kind).map(({ path }) => path));
  const outside = [...new Set(paths.flat().filter((path) => !isInside(path)))];
  const stale = results.filter(({ state }) => state === "stale" || state === "edited").map(({ path }) => path);
  const asking = runs.filter(({ answers }) => answers.some(({ withheld }) => withheld)).length;
  const answered = runs.filter(({ answers }) =>
    answers.some((answer) => withoutResult(answer).withheld && !answer.withheld),
  ).length;
  const withContext = runs.filter(({ trace }) => trace.context).length;
  return [
    stale.length > 0 && `Not up to date, here or in a clone: ${listed(stale, MAX_LISTED)}.`,
    outside.length > 0 &&
      `The record names files outside the project, which a clone lacks: ${listed(outside, MAX_LISTED)}.`,
    asking > 0 &&
      `${counted(asking, "cell")} got answers from a model, a child or a tool. They are left out, since they may be data, ` +
        "and a clone cannot rebuild what rests on them. --with-answers (`answers` in the SDK) adds them.",
    answered > 0 &&
      `It holds what a model, a child or a tool answered to ${counted(answered, "cell")}, which may be data.`,
    withContext > 0 && `${counted(withContext, "cell")} used \`context\`, which is left out and which a clone lacks.`,
  ].filter((warning) => warning !== false);
}
