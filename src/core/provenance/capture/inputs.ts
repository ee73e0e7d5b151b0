import { setImmediate as nextTurn } from "node:timers/promises";
import { inSlices } from "../../../base/pacing";
import { within } from "../../../base/waiting";
import type { Input } from "../../store/schema/trace";
import type { Original } from "../../store/tables/originals";
import type { Archive } from "../archive/archive";
import { conceal, DOTENV, isDotenv } from "../archive/dotenv";
import type { Contender } from "./attribution";
import { inspectInputs, type Reading } from "./input-contents";
import type { Outputs } from "./outputs";
import type { Report, StatementReport } from "./report";
import { inputKey } from "./watched";
import type { Window } from "./watcher";

/** How long a cell's result waits for the hashes of its inputs. They are filled in afterwards. */
const WAIT_MS = { withOutputs: 2000, without: 250 };
/** A cell that reads more files than this and writes none does not wait at all. */
const FEW_INPUTS = 200;

/** What one cell read. Make it before the cell's versions are added, which hide those that it replaced. */
export class CellInputs {
  /** Only a variable, and a file that the cell went on to change, has its hash already. */
  readonly listed: Input[];
  /** To commit with the cell: a few for each statement, so that it is unknown if the hashes never follow. */
  readonly provisional: Input[];
  readonly #reading: Reading;

  constructor(
    private readonly archive: Archive,
    private readonly reader: Contender & { window: Window; state: { dotenv?: Record<string, string> } },
    report: Report,
    outputs: Outputs,
    originals: Original[],
  ) {
    const absent = Object.keys(report.before).filter((path) => report.before[path] === "absent");
    const created = new Set([...absent, ...report.made, ...outputs.newFiles, ...outputs.newFolders]);
    const changed = new Set([...outputs.files.keys(), ...Object.keys(report.before)]);
    const times = { startedMs: reader.window.sinceMs, endedMs: reader.ended?.atMs ?? Date.now() };
    this.#reading = { kernel: reader.kernel, report, created, changed, ...times };
    const perhaps = report.statements?.map((statement) => new Set(statement.perhaps)) ?? [];
    const graded = (input: Input): Input =>
      perhaps[input.statement ?? -1]?.has(inputKey(input)) ? { ...input, perhaps: true } : input;
    this.listed = [
      ...fileInputs(archive, this.#reading, originals),
      ...(report.statements ?? []).flatMap((statement, index) =>
        [...pathInputs(statement, this.#reading), ...variableInputs(archive, statement, reader.state.dotenv)].map(
          (input) => ({ ...input, statement: index }),
        ),
      ),
    ].map(graded);
    const byStatement = Map.groupBy(this.listed, ({ statement }) => statement).values();
    this.provisional = [...byStatement].flatMap((inputs) =>
      inputs.length > FEW_INPUTS ? inputs.slice(0, FEW_INPUTS).map(unhashed) : inputs,
    );
  }

  /** Adds them to the cell's trace, with their hashes. It waits for that only as long as is worth it. */
  async save(hasOutputs: boolean): Promise<void> {
    const { archive, listed } = this;
    const { kernel, cell } = this.reader;
    if (listed.length === 0) return;
    const record = async (): Promise<void> => {
      const inputs = await inspectInputs(archive, this.#reading, listed);
      await inSlices(archive.traces.replacingInputs(cell.cellId, this.provisional.length, inputs));
    };
    if (hasOutputs || listed.length <= FEW_INPUTS || !kernel.sharesFiles) {
      await within(archive.later(record()), hasOutputs ? WAIT_MS.withOutputs : WAIT_MS.without);
    } else {
      void archive.later(nextTurn().then(record));
    }
  }
}

const unhashed = ({ path, statement }: Input): Input => ({ path, statement, sha256: null });

/** A file gives one input for each statement that read it. */
function fileInputs(archive: Archive, { report, changed }: Reading, originals: Original[]): Input[] {
  const seen = new Set(report.reads);
  const kept = new Map(originals.map(({ path, sha256 }) => [path, sha256]));
  const handed = new Set([...report.suspects, ...report.named].filter((path) => !seen.has(path)));
  // What the kernel saw being written, and not read, was an output.
  for (const path of report.writes) handed.delete(path);
  const readers = readersOf(report.statements ?? []);
  const written = new Set(report.statements?.flatMap(({ writes }) => writes));
  const appends = report.statements?.map((statement) => new Set(statement.appends)) ?? [];
  /** Unless the kernel says that it wrote the file, only its time can tell that it was still that version. */
  const ownVersion = (path: string, unsure: boolean): string | undefined => {
    const { sha256, signature } = (unsure ? archive.versions.latest(path) : archive.versions.lastWritten(path)) ?? {};
    const modifiedMs = unsure && Object.hasOwn(report.opened, path) ? report.opened[path]?.[1] : undefined;
    return modifiedMs === undefined || Math.abs(modifiedMs - Number(signature?.split(":")[2])) < 1 ? sha256 : undefined;
  };
  const describe = (path: string): Input | undefined => {
    const input: Input = seen.has(path) ? { path, sha256: null } : { path, sha256: null, inferred: true };
    const before = Object.hasOwn(report.before, path) ? report.before[path] : undefined;
    // Where a file changed unseen, how it was when it was opened will tell whether that came before the read or after.
    const unexplained = before === undefined && Object.hasOwn(report.opened, path) && !written.has(path);
    if (!changed.has(path) || unexplained) return input;
    if (before === "absent") return undefined;
    const sha256 = kept.get(path) ?? (before === null ? undefined : ownVersion(path, before === undefined));
    if (sha256 && isDotenv(path)) return { ...input, ...conceal(archive, sha256), replaced: true };
    return sha256 || seen.has(path) ? { ...input, sha256: sha256 ?? null, replaced: true } : undefined;
  };
  return [...seen, ...handed].flatMap((path) => {
    const input = describe(path);
    const statements = readers.get(path);
    if (!input || !statements) return input ?? [];
    return statements.map((statement, position) => {
      const own = position === statements.length - 1 ? input : { ...input };
      own.statement = statement;
      if (appends[statement]?.has(path)) own.appended = true;
      return own;
    });
  });
}

function readersOf(statements: StatementReport[]): Map<string, number[]> {
  const readers = new Map<string, number[]>();
  for (const [index, { reads }] of statements.entries()) {
    for (const path of reads) if (!readers.get(path)?.push(index)) readers.set(path, [index]);
  }
  return readers;
}

/** That the cell made or changed a path says more of it than that it looked there first. */
function pathInputs({ listings, absent, present }: StatementReport, { created, changed }: Reading): Input[] {
  const others = (paths: string[]): string[] => paths.filter((path) => !created.has(path) && !changed.has(path));
  return [
    ...listings.map(({ folder, pattern }): Input => ({ kind: "listing", path: folder, pattern, sha256: null })),
    ...others(absent).map((path): Input => ({ kind: "absent", path, sha256: null })),
    ...others(present).map((path): Input => ({ kind: "present", path, sha256: null })),
  ];
}

/** @param dotenv The values that the kernel started with, which the file may no longer have. */
function variableInputs(archive: Archive, statement: StatementReport, dotenv: Record<string, string> = {}): Input[] {
  const { variables, unsetVariables } = statement;
  const values = new Map(Object.entries(dotenv));
  const used = new Set([...variables.filter((name) => values.has(name)), ...unsetVariables]);
  return [...new Set([...used, ...(variables.includes("*") ? values.keys() : [])])].map((name) => ({
    kind: "variable",
    path: DOTENV,
    name,
    ...conceal(archive, values.get(name)),
    inferred: !used.has(name) || undefined,
  }));
}
