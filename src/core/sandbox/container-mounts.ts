import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { contains } from "../../base/paths";
import { assayHome } from "../../base/home";
import { foldersBetween, outermost } from "./policy";

/** What a container needs over the workspace, so that it can change no more of it than a sandboxed cell. */
export async function protectiveMounts(workspace: string, guarded: string[], hidden: string[]): Promise<Mount[]> {
  const inside = (path: string): boolean => path !== workspace && contains(workspace, path);
  const covered = await outermost(hidden, inside);
  const readOnly = await outermost(guarded, (path) => inside(path) && !covered.some((cover) => contains(cover, path)));
  const pinned = new Set([...readOnly, ...covered].flatMap((path) => foldersBetween(workspace, path)));
  return [
    ...[...pinned]
      .filter((path) => !readOnly.some((root) => contains(root, path)))
      .map((path) => ({ source: path, target: path })),
    ...readOnly.map((path) => ({ source: path, target: path, readOnly: true })),
    ...(await Promise.all(covered.map(async (target) => ({ source: await blankFor(target), target, readOnly: true })))),
  ];
}

async function blankFor(path: string): Promise<string> {
  if (!(await stat(path)).isDirectory()) return "/dev/null";
  const empty = join(assayHome(), "sandboxes", "empty");
  await mkdir(empty, { recursive: true });
  return empty;
}

export interface Mount {
  source: string;
  target: string;
  readOnly?: boolean;
}
