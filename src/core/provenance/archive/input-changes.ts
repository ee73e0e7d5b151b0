// How the inputs that cells recorded, of every kind, compare with the workspace today.
import { posix, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Reason } from "../../../protocol/artifact-state";
import { thisMachine } from "../../environments/machine";
import { workspaceVariables } from "../../environments/variables";
import type { Input } from "../../store/schema/trace";
import type { VersionRow } from "../../store/tables/versions";
import type { Archive } from "./archive";
import { databaseOfLog } from "./companions";
import type { FileFacts, Fingerprint } from "./disk";
import { conceal } from "./dotenv";
import { destinationsOf } from "./links";
import { entryLabel, namesIn } from "./listings";

const INPUTS_PER_TURN = 2000;
const NAMES_SHOWN = 3;

/** With `paths`, the first three fields make a `Reason`. */
export interface InputChange extends Pick<Reason, "part" | "detail"> {
  /** `unknown`: it cannot be told, and `detail` says why. */
  kind: Reason["kind"] | "same";
  /** The labels of what the code would find today: what a replay must have in place. A folder's ends in a slash. */
  found: string[];
}

export interface CompareOptions<Recorded> {
  /**
   * Whether a version was made from this input. A result that lands where its own code looked is no new data. Without
   * this, only what the reading cell itself made counts as such.
   */
  isMadeFrom?: (version: VersionRow, input: Recorded) => boolean;
}

/** One answer for each input, in order. Each path is looked at once, off this thread. */
export async function compareInputs<Recorded extends Input>(
  archive: Archive,
  inputs: Recorded[],
  { isMadeFrom = () => false }: CompareOptions<Recorded> = {},
): Promise<InputChange[]> {
  const today = await lookAt(archive, inputs);
  const changes: InputChange[] = [];
  let work = 0;
  for (const input of inputs) {
    const isResult = (version: VersionRow): boolean => isMadeFrom(version, input);
    changes.push(await compare(archive, input, today, isResult));
    work += 1 + (input.entries?.length ?? 0) / 10;
    if (work > INPUTS_PER_TURN) work = await nextTurn(0);
  }
  return changes;
}

interface Today {
  files: Map<string, Fingerprint | null>;
  paths: Map<string, FileFacts | null>;
  destinations: Map<string, string | null>;
  listings: Map<string, string[] | null>;
  variables: Record<string, string>;
}

const listingKey = ({ path, pattern = "" }: Input): string => `${path}\0${pattern}`;

async function lookAt(archive: Archive, inputs: Input[]): Promise<Today> {
  const each = async <Answer>(
    kinds: Input["kind"][],
    keyOf: (input: Input) => string,
    ask: (distinct: Input[]) => Promise<(Answer | null)[]>,
  ): Promise<Map<string, Answer | null>> => {
    const distinct = new Map(inputs.filter(({ kind }) => kinds.includes(kind)).map((input) => [keyOf(input), input]));
    const answers = distinct.size > 0 ? await ask([...distinct.values()]) : [];
    return new Map([...distinct.keys()].map((key, index) => [key, answers[index] ?? null]));
  };
  const pathOf = ({ path }: Input): string => path;
  const [files, paths, destinations, listings, dotenv] = await Promise.all([
    each([undefined], pathOf, (distinct) => archive.hash(distinct.map(pathOf))),
    each(["absent", "present"], pathOf, (distinct) =>
      archive.disk.run("stat", { paths: distinct.map(({ path }) => resolve(archive.workspace, path)) }),
    ),
    each(["present"], pathOf, (distinct) => destinationsOf(archive, distinct.map(pathOf))),
    each(["listing"], listingKey, (distinct) => namesIn(archive, distinct)),
    inputs.some(({ kind }) => kind === "variable")
      ? workspaceVariables(archive.workspace, thisMachine(), { names: [], values: [] })
      : { declared: {} },
  ]);
  return { files, paths, destinations, listings, variables: dotenv.declared };
}

type IsResult = (version: VersionRow) => boolean;

async function compare(archive: Archive, input: Input, today: Today, isResult: IsResult): Promise<InputChange> {
  const { path } = input;
  switch (input.kind) {
    case undefined:
      return compareFile(archive, input, today.files.get(path));
    case "listing":
      return compareListing(archive, input, today.listings.get(listingKey(input)), isResult);
    case "variable":
      return compareVariable(archive, input, today.variables[input.name ?? ""]);
    case "present": {
      const entry = today.paths.get(path);
      if (!entry) return { kind: "deleted", found: [] };
      const found = [spelled(path, entry)];
      if (input.leadsTo === undefined || input.leadsTo === today.destinations.get(path)) return { kind: "same", found };
      return { kind: "modified", found, detail: `${path} no longer leads to ${input.leadsTo}.` };
    }
    case "absent": {
      const entry = today.paths.get(path);
      const database = databaseOfLog(path);
      if (!entry || (database && entry.bytes === 0)) return { kind: "same", found: [] };
      const found = [spelled(path, entry)];
      if (database) return { kind: "added", found, detail: `${database} has changes in its log, ${path}.` };
      const versions = await versionsAt(archive, spelled(path, entry));
      return versions?.every(isResult) ? { kind: "same", found: [] } : { kind: "added", found };
    }
  }
}

function spelled(path: string, { type }: FileFacts): string {
  return type === "folder" ? `${path}/` : path;
}

function compareFile(archive: Archive, input: Input, file: Fingerprint | null | undefined): InputChange {
  const { path, sha256, signature } = input;
  if (!file) return { kind: "deleted", found: [] };
  const found = [path];
  if (input.outdated) return { kind: "modified", found, detail: `${path} had changed by the time its cell ended.` };
  if (signature !== undefined) return { kind: file.signature === signature ? "same" : "modified", found };
  if (sha256 === null) return { kind: "unknown", found, detail: `What ${path} held when it was read is not known.` };
  if (input.keyId !== undefined) return { ...compareConcealed(archive, input, file.sha256 ?? undefined), found };
  return { kind: file.sha256 === sha256 ? "same" : "modified", found };
}

function compareVariable(archive: Archive, input: Input, value: string | undefined): InputChange {
  const { name: part, path } = input;
  const change = { ...compareConcealed(archive, input, value), part, found: [] };
  if (change.kind !== "modified" || !input.inferred) return change;
  return { ...change, kind: "unknown", detail: `${part} in ${path} changed, and a subprocess may have used it.` };
}

function compareConcealed(archive: Archive, input: Input, value: string | undefined): Omit<InputChange, "found"> {
  const { sha256, keyId } = conceal(archive, value);
  if (keyId === input.keyId) return { kind: sha256 === input.sha256 ? "same" : "modified" };
  return { kind: "unknown", detail: `The values in ${input.path} can be checked only where they were recorded.` };
}

async function compareListing(
  archive: Archive,
  { path, pattern: part, entries, own = [] }: Input,
  names: string[] | null | undefined,
  isResult: IsResult,
): Promise<InputChange> {
  const folder = path === "." ? "The workspace" : `${path}/`;
  const labels = (all: string[]): string[] =>
    all.map((name) => entryLabel(path, name) + (name.endsWith("/") ? "/" : ""));
  if (!entries || !names) {
    const detail = entries
      ? `${folder} is too large to list, or cannot be read.`
      : `${folder} was listed, but its names were not recorded.`;
    return { kind: "unknown", part, detail, found: labels(names ?? []) };
  }
  const [before, now, made] = [new Set(entries), new Set(names), new Set(own)];
  const suffixes = new Set(entries.map(suffixOf));
  const added: string[] = [];
  const unlike: string[] = [];
  for (const name of names.filter((name) => !before.has(name) && !made.has(name))) {
    const versions = await versionsAt(archive, labels([name])[0] ?? "");
    if (versions?.every(isResult)) continue;
    // Code that lists a whole folder often picks what it wants, and a figure among tables may not be that.
    const isUnlike = versions && part === undefined && entries.length > 0 && !suffixes.has(suffixOf(name));
    (isUnlike ? unlike : added).push(name);
  }
  const lost = entries.filter((name) => !now.has(name));
  const found = labels([...entries.filter((name) => now.has(name)), ...added, ...unlike]);
  if (added.length + lost.length + unlike.length === 0) return { kind: "same", part, found };
  if (added.length + lost.length === 0) {
    const detail = `${folder} was listed whole and now has ${few(unlike)}, which the code may or may not pass over.`;
    return { kind: "unknown", part, found, detail };
  }
  const news = [
    ...(added.length > 0
      ? [`has ${added.length === 1 ? "a new file" : `${added.length} new files`}, ${few(added)}`]
      : []),
    ...(lost.length > 0 ? [`no longer has ${few(lost)}`] : []),
  ];
  return { kind: "listing", part, found, detail: `${folder} ${news.join(", and ")}.` };
}

function suffixOf(name: string): string {
  return name.endsWith("/") ? "/" : posix.extname(name).toLowerCase();
}

function few(names: string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** The versions that a file is, or that all the files in a folder are. Null unless cells wrote each as it is now. */
async function versionsAt(archive: Archive, label: string): Promise<VersionRow[] | null> {
  const [beneath] = label.endsWith("/") ? await namesIn(archive, [{ path: label, pattern: "**" }]) : [];
  const files = beneath?.filter((name) => !name.endsWith("/")).map((name) => label + name) ?? [label];
  const versions = files.flatMap((path) => archive.versions.latest(path) ?? []).filter(({ cellId }) => cellId !== null);
  if (files.length === 0 || versions.length < files.length) return null;
  const now = await archive.hash(files);
  return versions.every(({ sha256 }, index) => now[index]?.sha256 === sha256) ? versions : null;
}
