// Adds to a report what the system told of the statements whose reads the kernel could not see.
import { posix, resolve } from "node:path";
import { isInside } from "../../../base/paths";
import type { Input } from "../../store/schema/trace";
import type { Archive } from "../archive/archive";
import { isDatabaseLitter } from "../archive/companions";
import type { Contender } from "./attribution";
import type { Outputs } from "./outputs";
import type { Heard, Report, StatementReport, Watched } from "./report";

/** How a statement's `perhaps` names an input. */
export const inputKey = ({ kind, path }: Pick<Input, "kind" | "path">): string => `${kind ?? "file"}:${path}`;

/** A statement keeps its doubt unless the watch was whole, and its code points to nothing that a watch misses. */
export async function addWatched(archive: Archive, own: Contender, report: Report, outputs: Outputs): Promise<void> {
  const statements = report.statements ?? [];
  if (!own.kernel.sharesFiles || report.incomplete || !statements.some(({ watched }) => watched)) return;
  const written = new Set<string>();
  const inputs = new Set(report.reads);
  for (const statement of statements) {
    const { watched, unseen, unwatchable } = statement;
    if (watched && unseen && !unwatchable) {
      if ("failure" in watched) {
        statement.unseen = `${unseen} ${watched.failure}`;
      } else {
        const reads = await addHeard(archive, own, statement, watched);
        const edits = await addChanges(archive, statement, watched, outputs);
        for (const { path, opened } of [...reads, ...edits].filter(({ path }) => !written.has(path))) {
          inputs.add(path);
          if (opened && !Object.hasOwn(report.opened, path)) report.opened[path] = opened;
        }
      }
    }
    for (const path of statement.writes) written.add(path);
  }
  report.reads = [...inputs];
}

type Read = Pick<Watched["reads"][number], "path"> & { opened?: Report["opened"][string] };

async function addHeard(archive: Archive, own: Contender, statement: StatementReport, watched: Watched) {
  const openings = await archive.disk.run("openings", { sinceMs: watched.sinceMs, untilMs: watched.untilMs });
  const byAssay = Map.groupBy(openings, (path) => path);
  const openedByAssay = ({ path }: Heard): number => byAssay.get(resolve(archive.workspace, path))?.length ?? 0;
  const isAssays = (heard: Heard): boolean =>
    heard.clue !== "named" && heard.count > 0 && heard.count <= openedByAssay(heard);
  const known = new Set([
    ...statement.reads.map((path) => inputKey({ path })),
    ...statement.listings.map(({ folder }) => inputKey({ kind: "listing", path: folder })),
  ]);
  const grade = (kind: Input["kind"], { path, clue }: Pick<Heard, "path" | "clue">): void => {
    const key = inputKey({ kind, path });
    const isSure = clue === "named" || (clue === "likely" && own.rivals.size === 0);
    if (isSure) known.add(key);
    else if (!known.has(key)) statement.perhaps.push(key);
  };

  const reads = watched.reads.filter(
    (read) => !isAssays(read) && !isDatabaseLitter({ ...read, bytes: read.opened[0] }),
  );
  for (const read of reads) grade(undefined, read);
  statement.reads = [...new Set([...statement.reads, ...reads.map(({ path }) => path)])];
  // The kernel's own search by a pattern is heard as a listing of the whole folder.
  const searched = statement.listings.map(({ folder }) => folder);
  for (const listing of watched.listings.filter((listing) => !isAssays(listing))) {
    if (searched.includes(listing.path) && listing.pattern === undefined && listing.count <= 1) continue;
    grade("listing", listing);
    statement.listings.push({ folder: listing.path, pattern: listing.pattern, atMs: watched.untilMs });
  }
  for (const probe of watched.probes) {
    const kind = probe.exists ? "present" : "absent";
    if (statement[kind].includes(probe.path)) continue;
    grade(kind, probe);
    statement[kind].push(probe.path);
  }
  statement.variables.push(...watched.variables);
  return reads;
}

/** Gives the files whose earlier content went into what they now hold. */
async function addChanges(archive: Archive, statement: StatementReport, watched: Watched, outputs: Outputs) {
  const seen = new Set(statement.writes);
  const heard = new Set(watched.writes);
  const isHeard = (path: string): boolean => heard.has(path) || (path.includes("/") && isHeard(posix.dirname(path)));
  // A file that is gone again may have been read by a later statement. Any other that is no output is another's work.
  const others = watched.writes.filter((path) => !outputs.files.has(path));
  const files = await archive.disk.run("stat", { paths: others.map((path) => resolve(archive.workspace, path)) });
  const passing = others.filter((path, index) => !files[index] && isInside(path));
  statement.writes = [...new Set([...seen, ...[...outputs.files.keys()].filter(isHeard), ...passing])];

  const appends = watched.appends.filter((path) => outputs.files.has(path) && !seen.has(path));
  statement.appends.push(...appends);
  statement.reads = [...new Set([...statement.reads, ...appends])];
  const edited = watched.edits.find((path) => !seen.has(path) && !isDatabaseLitter({ path, bytes: 0 }));
  statement.unseen =
    watched.doubt ?? (edited && `${edited} was read and then changed while it ran, and it is not known by what.`);
  statement.native = watched.doubt !== undefined;
  return appends.map((path): Read => ({ path }));
}
