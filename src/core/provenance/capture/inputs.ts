import { setImmediate as nextTurn } from "node:timers/promises";
import { within } from "../../../base/waiting";
import type { Kernel } from "../../kernels/kernel";
import type { Input } from "../../store/schema/trace";
import type { Original } from "../../store/tables/originals";
import type { Archive } from "../archive/archive";
import type { Contender } from "./attribution";
import { hashThere } from "./kernel-files";
import type { Report } from "./report";

/** File times may be this far ahead of the host's clock without the file having changed after the cell. */
const CLOCK_SLACK_MS = 2;

/** How long a cell's result waits for the hashes of its inputs. They are filled in afterwards. */
const WAIT_MS = { withOutputs: 2000, without: 250 };
/** A cell that reads more files than this and writes none does not wait at all. */
const FEW_INPUTS = 200;

/** What one cell read. Make it before the cell's versions are added, which hide those that it replaced. */
export class CellInputs {
  /** Only a file that the cell went on to change has its hash already. */
  readonly listed: Input[];

  constructor(
    private readonly archive: Archive,
    private readonly reader: Contender,
    report: Report,
    written: Set<string>,
    originals: Original[],
  ) {
    this.listed = listInputs(archive, report, written, originals);
  }

  /** Adds them to the cell's trace, with their hashes. It waits for that only as long as is worth it. */
  async save(hasOutputs: boolean): Promise<void> {
    const { archive, listed } = this;
    const { kernel, cell, ended } = this.reader;
    if (listed.length === 0) return;
    const record = async (): Promise<void> =>
      archive.traces.setInputs(cell.cellId, await hashInputs(archive, kernel, listed, ended?.atMs ?? Date.now()));
    if (hasOutputs || listed.length <= FEW_INPUTS || !kernel.sharesFiles) {
      await within(archive.later(record()), hasOutputs ? WAIT_MS.withOutputs : WAIT_MS.without);
    } else {
      void archive.later(nextTurn().then(record));
    }
  }
}

function listInputs(archive: Archive, report: Report, written: Set<string>, originals: Original[]): Input[] {
  const seen = new Set(report.reads);
  const kept = new Map(originals.map(({ path, sha256 }) => [path, sha256]));
  const handed = new Set([...report.suspects, ...report.named].filter((path) => !seen.has(path)));
  // What the kernel saw being written, and not read, was an output.
  for (const path of report.writes) handed.delete(path);
  return [...report.reads, ...handed].flatMap((path): Input[] => {
    const input: Input = seen.has(path) ? { path, sha256: null } : { path, sha256: null, inferred: true };
    if (!written.has(path) && !Object.hasOwn(report.before, path)) return [input];
    const before = report.before[path];
    if (before === "absent") return [];
    const sha256 = kept.get(path) ?? (before === null ? undefined : archive.versions.latest(path)?.sha256);
    return sha256 || seen.has(path) ? [{ ...input, sha256: sha256 ?? null, replaced: true }] : [];
  });
}

/** Fills in the hashes, and drops what was only looked for. A file that changed after the cell stays unknown. */
async function hashInputs(archive: Archive, kernel: Kernel, inputs: Input[], endedMs: number): Promise<Input[]> {
  const open = inputs.filter(({ replaced }) => !replaced);
  const paths = open.map(({ path }) => path);
  let hashed: Input[];
  if (kernel.sharesFiles) {
    const files = await archive.hash(paths);
    const lateMs = endedMs + CLOCK_SLACK_MS;
    hashed = open.flatMap((input, index) => {
      const file = files[index];
      if (!file) return [];
      if (file.changedMs > lateMs && file.changedMs <= Date.now() + CLOCK_SLACK_MS) return [input];
      return [file.sha256 ? { ...input, sha256: file.sha256 } : { ...input, signature: file.signature }];
    });
  } else {
    const hashes = await hashThere(kernel, paths).catch(() => paths.map(() => false as const));
    hashed = open.flatMap((input, index) => {
      const hash = hashes[index];
      return hash === null ? [] : [{ ...input, sha256: hash === false ? null : (hash ?? null) }];
    });
  }
  return [...hashed, ...inputs.filter(({ replaced }) => replaced)];
}
