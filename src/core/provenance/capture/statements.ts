import { posix } from "node:path";
import type { Statement } from "../../store/schema/trace";
import type { Figure } from "./figures";
import type { Report, StatementReport } from "./report";

/**
 * The statements of a report as the trace keeps them. Each gets the figures that it showed and the files that it may
 * have written. One that read what an earlier one wrote uses the name `@files:N`, which statement N defines.
 */
export function statementsOf(
  report: Report,
  written: Iterable<string>,
  figures: Figure[],
  displayCount: number,
): Statement[] | undefined {
  const { statements } = report;
  if (!statements) return undefined;
  const writes = writesOf(statements, written);
  // Where a display was left out, the positions of those after it are not the kernel's.
  const positions = statements.flatMap(({ displays }) => displays);
  const shown = new Set(positions.every((position) => position < displayCount) ? positions : []);
  const writers = new Writers();
  const traced = statements.map((statement, index): Statement => {
    const { line, effects, unseen, displays } = statement;
    const appends = new Set(statement.appends);
    const reads = statement.reads.filter((path) => !appends.has(path));
    const sources = writers.of({ ...statement, reads }).map(filesName);
    const rereads = reads.filter((path) => writers.has(path));
    writers.add(index, writes[index] ?? []);
    // A figure that no statement showed may come from any.
    const own = figures.filter(({ display }) => !shown.has(display) || displays.includes(display));
    const all = [...(writes[index] ?? []), ...own.map(({ path }) => path)];
    const skipped = statement.skipped.filter((path) => !all.includes(path));
    const uses = sources.length > 0 ? [...(effects.uses ?? []), ...sources] : effects.uses;
    return {
      line,
      effects: { ...effects, uses },
      writes: all.length > 0 ? all : undefined,
      skipped: skipped.length > 0 ? skipped : undefined,
      rereads: rereads.length > 0 ? rereads : undefined,
      unseen,
    };
  });
  for (const index of writers.used) {
    const effects = traced[index]?.effects;
    if (effects) effects.defines = [...(effects.defines ?? []), filesName(index)];
  }
  return traced;
}

/** What each statement wrote. A write that none saw goes to all that could have made it unseen. */
function writesOf(statements: StatementReport[], written: Iterable<string>): string[][] {
  const seen = new Set(statements.flatMap(({ writes }) => writes));
  const unseen = [...written].filter((path) => !seen.has(path));
  const anyNative = statements.some(({ native }) => native);
  return statements.map(({ writes, native }) => (native || !anyNative ? [...writes, ...unseen] : writes));
}

const filesName = (index: number): string => `@files:${index}`;

const suffixKey = (path: string): string => `\0${posix.extname(path).toLowerCase()}`;

/** A pattern that ends in a suffix is blind to files with another. */
const patternKey = (pattern: string): string => (/[^/]\.\w+$/.test(pattern) ? suffixKey(pattern) : "");

/** Which of a cell's statements so far have written each file, and in each folder. */
class Writers {
  readonly used = new Set<number>();
  readonly #all = new Set<number>();
  readonly #byPath = new Map<string, Set<number>>();

  add(index: number, paths: string[]): void {
    for (const path of paths) {
      this.#all.add(index);
      for (const suffix of ["", suffixKey(path)]) {
        for (let at = path; !this.#byPath.get(at + suffix)?.has(index); at = posix.dirname(at)) {
          this.#byPath.set(at + suffix, (this.#byPath.get(at + suffix) ?? new Set<number>()).add(index));
        }
      }
    }
  }

  has(path: string): boolean {
    return this.#byPath.has(path);
  }

  of({ reads, present, listings, unseen }: StatementReport): number[] {
    const paths = [...reads, ...present, ...listings.map(({ folder, pattern = "" }) => folder + patternKey(pattern))];
    const found = unseen ? this.#all : new Set(paths.flatMap((path) => [...(this.#byPath.get(path) ?? [])]));
    for (const index of found) this.used.add(index);
    return [...found];
  }
}
