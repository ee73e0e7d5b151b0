// What is wrong behind a node, and by which files it got there.
import type { Reason } from "../../../protocol/artifact-state";
import { MAX_REASONS } from "../archive/limits";

/** Of a longer chain, a reason names the first file and the last few. */
const NAMED_FILES = 12;

/** A reason on its way from the cause to a result. Chains share their beginnings. */
export interface Cause extends Pick<Reason, "kind" | "part" | "detail"> {
  /** Equal for causes that say the same. */
  key: string;
  /** Undefined for a doubt that has not reached a file yet. */
  first: string | undefined;
  last: Link | undefined;
}

interface Link {
  path: string;
  previous: Link | undefined;
  length: number;
}

/** A file was read, and then edited in place from that read. */
export interface Overwrite extends Cause {
  /** The cell that edited it. */
  cellSeq: number;
  /** It came this far only through the values that were saved to the file. */
  saved: boolean;
}

export interface Causes {
  changes: Cause[];
  doubts: Cause[];
  overwrites: Overwrite[];
}

export const NO_CAUSES: Causes = { changes: [], doubts: [], overwrites: [] };

export function causeAt(path: string | undefined, fields: Pick<Reason, "kind" | "part" | "detail">): Cause {
  const key = [path, fields.part, fields.kind === "unknown" ? fields.detail : ""].join("\0");
  const last = path === undefined ? undefined : { path, previous: undefined, length: 1 };
  return { ...fields, key, first: path, last };
}

export function only(cause: Cause): Causes {
  return { ...NO_CAUSES, [cause.kind === "unknown" ? "doubts" : "changes"]: [cause] };
}

/** Keeps the first few of each kind, so that a node costs the same however much lies behind it. */
export function merged(all: Causes[]): Causes {
  const some = [...new Set(all)].filter((causes) => causes !== NO_CAUSES);
  if (some.length <= 1) return some[0] ?? NO_CAUSES;
  const overwrites = some.flatMap((causes) => causes.overwrites);
  return {
    changes: firstFew(some.flatMap(({ changes }) => changes)),
    doubts: firstFew(some.flatMap(({ doubts }) => doubts)),
    // Those that count for the most results are kept.
    overwrites: firstFew(overwrites.sort((a, b) => Number(a.saved) - Number(b.saved) || b.cellSeq - a.cellSeq)),
  };
}

/** The same causes, past a value that was saved to these files. */
export function savedTo(causes: Causes, paths: Set<string>): Causes {
  const overwrites = causes.overwrites.map((cause) =>
    paths.has(cause.first ?? "") ? { ...cause, saved: true } : cause,
  );
  return overwrites.length > 0 ? { ...causes, overwrites } : causes;
}

/** The same causes, one file further on. */
export function through(causes: Causes, path: string): Causes {
  return transformed(causes, (cause) => {
    const { first = path, last: previous } = cause;
    if (previous?.path === path) return cause;
    return { ...cause, first, last: { path, previous, length: (previous?.length ?? 0) + 1 } };
  });
}

/** Where a result may not depend on a source at all, a change of that source is only a doubt. */
export function doubted(causes: Causes, subject: string): Causes {
  const { changes, doubts, overwrites } = transformed(causes, (cause) => {
    if (cause.kind === "unknown") return cause;
    const detail = `${subject} may rest on ${cause.first}, which has changed.`;
    return { ...cause, part: undefined, ...causeAt(cause.first, { kind: "unknown", detail }), last: cause.last };
  });
  return causes === NO_CAUSES ? causes : { changes: [], doubts: [...changes, ...doubts], overwrites };
}

export function toReason({ kind, part, detail, first, last }: Cause): Reason {
  const tail: string[] = [];
  for (let link = last; link && link.length > 1 && tail.length < NAMED_FILES - 1; link = link.previous) {
    tail.unshift(link.path);
  }
  const omitted = (last?.length ?? 1) - 1 - tail.length;
  return {
    kind,
    paths: first === undefined ? tail : [first, ...tail],
    ...(omitted > 0 && { omitted }),
    ...(part !== undefined && { part }),
    ...(detail !== undefined && { detail }),
  };
}

function firstFew<Item extends Cause>(causes: Item[]): Item[] {
  const kept = new Map<string, Item>();
  for (const cause of causes) if (kept.size < MAX_REASONS && !kept.has(cause.key)) kept.set(cause.key, cause);
  return [...kept.values()];
}

function transformed(causes: Causes, transform: <Item extends Cause>(cause: Item) => Item): Causes {
  if (causes === NO_CAUSES) return causes;
  const { changes, doubts, overwrites } = causes;
  return { changes: changes.map(transform), doubts: doubts.map(transform), overwrites: overwrites.map(transform) };
}
