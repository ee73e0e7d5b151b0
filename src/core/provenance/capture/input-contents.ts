// Looks at a cell's inputs once it has ended: the hashes of its files, and the names in the folders that it listed.
import { createHash } from "node:crypto";
import { isInside } from "../../../base/paths";
import type { Kernel } from "../../kernels/kernel";
import type { Input } from "../../store/schema/trace";
import type { Archive } from "../archive/archive";
import { companionsOf, databaseOfLog } from "../archive/companions";
import type { Fingerprint } from "../archive/disk";
import { conceal, isDotenv } from "../archive/dotenv";
import { destinationsOf } from "../archive/links";
import { entryLabel, namesIn } from "../archive/listings";
import { hashThere } from "./kernel-files";
import type { Report } from "./report";

/** File times may be this far ahead of Assay's clock without the file having changed after the cell. */
const CLOCK_SLACK_MS = 2;
/** How closely two readings of a file's time agree: on one machine, and through a container's or a cluster's mount. */
const SAME_TIME_MS = { local: 0.002, launched: 2000 };

export interface Reading {
  kernel: Kernel;
  report: Report;
  /** The files and folders that the cell made, and the files that it made, changed or removed. */
  created: Set<string>;
  changed: Set<string>;
  startedMs: number;
  endedMs: number;
}

export async function inspectInputs(archive: Archive, reading: Reading, inputs: Input[]): Promise<Input[]> {
  const files = inputs.filter(({ kind, replaced }) => kind === undefined && !replaced);
  const listings = inputs.filter(({ kind }) => kind === "listing");
  const settled = inputs.filter(({ kind, replaced }) => replaced === true || (kind && kind !== "listing"));
  const [hashed, listed, others] = reading.kernel.sharesFiles
    ? await Promise.all([
        hashHere(archive, reading, files),
        withNames(archive, reading, listings),
        withDestinations(archive, settled),
      ])
    : [await hashOnKernel(reading.kernel, files), listings, settled];
  const concealed = hashed.map((input) =>
    input.sha256 && isDotenv(input.path) ? { ...input, ...conceal(archive, input.sha256) } : input,
  );
  // The kernel and the table of companions may both know of a database's log.
  const all = [...concealed, ...others, ...listed];
  const absent = new Map(all.filter(({ kind }) => kind === "absent").map((input) => [keyOf(input), input]));
  return [...all.filter(({ kind }) => kind !== "absent"), ...absent.values()];
}

async function hashHere(archive: Archive, reading: Reading, named: Input[]): Promise<Input[]> {
  const direct = [...named, ...(await linkTargets(archive, reading, named))];
  const known = new Set(direct.map(keyOf));
  const written = new Set(reading.report.writes);
  // The rest of what the cell changed may be the work of another program.
  const isOwn = (path: string, main: string): boolean =>
    reading.changed.has(path) &&
    (written.has(path) || reading.changed.has(main) || reading.created.has(path) || Boolean(databaseOfLog(path)));
  const companions = direct
    .flatMap((input) =>
      companionsOf(input.path)
        .filter(({ path }) => !isOwn(path, input.path))
        .map(({ path, awaited }) => ({ input: { ...input, path }, awaited })),
    )
    .filter(({ input }) => !known.has(keyOf(input)) && known.add(keyOf(input)));
  const paths = [...new Set([...direct, ...companions.map(({ input }) => input)].map(({ path }) => path))];
  const files = new Map((await archive.hash(paths)).map((file, index) => [paths[index], file]));
  const inspect = (input: Input, awaited: boolean): Input[] => {
    const file = files.get(input.path);
    if (file && !(file.bytes === 0 && databaseOfLog(input.path))) {
      const hashed = withHash(input, file, reading);
      // The cell read what its own subprocess had written.
      return reading.changed.has(input.path) && !hashed.outdated ? [] : [hashed];
    }
    if (!file && Object.hasOwn(reading.report.opened, input.path) && !databaseOfLog(input.path))
      return [{ ...input, outdated: true }];
    return awaited ? [{ path: input.path, kind: "absent", statement: input.statement, sha256: null }] : [];
  };
  return [
    ...direct.flatMap((input) => inspect(input, !input.inferred && reading.report.unsignedSinceMs !== undefined)),
    ...companions.flatMap(({ input, awaited }) => {
      const file = files.get(input.path);
      const unsure = file && changedUnsigned(input.path, file, reading) && !databaseOfLog(input.path);
      return unsure ? [input] : inspect(input, awaited);
    }),
  ];
}

/** Whether a file changed since the cell began, with nothing to tell if that came before its reading or after. */
function changedUnsigned(path: string, { changedMs }: Fingerprint, { report, changed, startedMs }: Reading): boolean {
  const meanwhile = changedMs > startedMs + CLOCK_SLACK_MS && changedMs <= Date.now() + CLOCK_SLACK_MS;
  return (meanwhile || changed.has(path)) && !Object.hasOwn(report.opened, path);
}

const keyOf = ({ path, statement }: Input): string => `${statement}\0${path}`;

/** A link may lead to a file that a cell made, whose own inputs then count. */
async function linkTargets(archive: Archive, { changed }: Reading, inputs: Input[]): Promise<Input[]> {
  const targets = await destinationsOf(
    archive,
    inputs.map(({ path }) => path),
  );
  return inputs.flatMap((input, index) => {
    const path = targets[index];
    return path && !changed.has(path) && archive.versions.latest(path) ? [{ ...input, path }] : [];
  });
}

/** Code that has resolved a link goes on to read under the other name. */
async function withDestinations(archive: Archive, inputs: Input[]): Promise<Input[]> {
  const present = inputs.filter(({ kind, path }) => kind === "present" && isInside(path));
  const targets = await destinationsOf(
    archive,
    present.map(({ path }) => path),
  );
  const found = new Map(present.map((input, index) => [input, targets[index] ?? undefined]));
  return inputs.map((input) => (found.get(input) ? { ...input, leadsTo: found.get(input) } : input));
}

/** A file that is no longer as it was opened has no hash, since that would be of something that the cell never read. */
function withHash(input: Input, file: Fingerprint, { kernel, report, endedMs }: Reading): Input {
  const opened = Object.hasOwn(report.opened, input.path) ? report.opened[input.path] : undefined;
  const local = kernel.generation.requested.launcher === undefined;
  const differ = (a: number, b: number): boolean => Math.abs(a - b) > SAME_TIME_MS[local ? "local" : "launched"];
  if (opened) {
    const [bytes, modifiedMs, changedMs] = opened;
    if (bytes !== file.bytes || differ(modifiedMs, file.modifiedMs)) return { ...input, outdated: true };
    // Its mode may have changed, or its content by a program that put the time back.
    if (local && changedMs !== null && differ(changedMs, file.changedMs)) return input;
  } else if (
    file.changedMs > (report.unsignedSinceMs ?? endedMs) + CLOCK_SLACK_MS &&
    file.changedMs <= Date.now() + CLOCK_SLACK_MS
  ) {
    return input;
  }
  return file.sha256 ? { ...input, sha256: file.sha256 } : { ...input, signature: file.signature };
}

async function hashOnKernel(kernel: Kernel, inputs: Input[]): Promise<Input[]> {
  const paths = inputs.map(({ path }) => path);
  const hashes = await hashThere(kernel, paths).catch(() => paths.map(() => false as const));
  return inputs.flatMap((input, index) => {
    const hash = hashes[index];
    return hash === null ? [] : [{ ...input, sha256: hash === false ? null : (hash ?? null) }];
  });
}

/** What the cell itself put in a folder is kept apart: running it again would put that there again. */
async function withNames(archive: Archive, reading: Reading, listings: Input[]): Promise<Input[]> {
  const { report, created, changed, endedMs } = reading;
  // In the order of `listings`.
  const times = (report.statements ?? []).flatMap((statement) => statement.listings.map(({ atMs }) => atMs ?? endedMs));
  const asListed = listings.map((input, index) => ({ ...input, untilMs: (times[index] ?? 0) + CLOCK_SLACK_MS }));
  const [then, now] = await Promise.all([
    namesIn(archive, asListed),
    changed.size + created.size > 0 ? namesIn(archive, listings) : [],
  ]);
  return listings.map((input, index) => {
    const early = then[index];
    if (!early) return input;
    const names = now[index] ?? early;
    const listed = new Set(early);
    const own = names.filter((name) => created.has(entryLabel(input.path, name)));
    const entries = names.filter((name) => {
      const label = entryLabel(input.path, name);
      return !created.has(label) && (listed.has(name) || changed.has(label));
    });
    const sha256 = createHash("sha256").update(entries.join("\0")).digest("hex");
    return { ...input, sha256, entries, own: own.length > 0 ? own : undefined };
  });
}
