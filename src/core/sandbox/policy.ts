import { realpath } from "node:fs/promises";
import { relative, sep } from "node:path";
import { contains } from "../../base/paths";

/** What one process tree may do. Whatever is not named here can be read and not written. Paths are absolute. */
export interface Policy {
  workspace: string;
  /** A folder that takes the workspace's place, where the system can mount one. */
  standIn?: string;
  writable: string[];
  /** Exceptions within what is writable. */
  guarded: string[];
  /** Neither read nor written. */
  hidden: string[];
  /** What must stay readable even if it lies in a place that is kept out of sight, such as /tmp. */
  needed: string[];
  /** Private, and removed afterwards. `TMPDIR` and the caches lead here. */
  temporary: string;
  network: boolean;
}

/** The system's means of holding a process to a policy. */
export interface Mechanism {
  /** Whether `standIn` is honoured. */
  mounts: boolean;
  /** Folders of which only the entries that lead to `needed` paths show. */
  outOfSight: string[];
  /** The words that go before a command. */
  prefix(policy: Policy): Promise<string[]>;
}

/** The real paths of those that exist, without any that lies within another. */
export async function outermost(paths: string[], counts: (real: string) => boolean = () => true): Promise<string[]> {
  const found = await Promise.all(paths.map((path) => realpath(path).catch(() => [])));
  const real = [...new Set(found.flat())].filter(counts);
  return real.filter((path) => !real.some((other) => other !== path && contains(other, path)));
}

/** The folders between `root` and `path`, outermost first. Renaming one would carry `path` out from under its rule. */
export function foldersBetween(root: string, path: string): string[] {
  if (!contains(root, path)) return [];
  const names = relative(root, path).split(sep).slice(0, -1);
  return names.map((_, index) => [root, ...names.slice(0, index + 1)].join(sep));
}

export interface Protection {
  unreadable: string[];
  unwritable: string[];
}
