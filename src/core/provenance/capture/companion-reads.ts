import { companionsOf, databaseOfLog } from "../archive/companions";
import type { Report } from "./report";

/**
 * Where a cell wrote a companion of a file that it read, the order matters. So that companion joins the reads of the
 * report, and is then followed like any other file that a cell both reads and writes.
 */
export function addWrittenCompanions(report: Report): void {
  const statements = report.statements ?? [];
  const written = new Set(statements.flatMap(({ writes }) => writes));
  if (written.size === 0) return;
  const earlier = new Set<string>();
  const inputs = new Set(report.reads);
  for (const statement of statements) {
    const own = new Set([...statement.reads, ...statement.writes]);
    for (const { path } of statement.reads.flatMap(companionsOf)) {
      if (!written.has(path) || own.has(path) || databaseOfLog(path)) continue;
      statement.reads.push(path);
      if (!earlier.has(path)) inputs.add(path);
    }
    for (const path of statement.writes) earlier.add(path);
  }
  report.reads = [...inputs];
}
