// A label names a file in a record: relative to the workspace with forward slashes, or absolute outside it.
import { realpathSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { AssayError } from "../../../base/errors";
import { contains, isInside, pathWithin } from "../../../base/paths";

export function labelOf(workspace: string, path: string): string {
  const absolute = resolve(workspace, path);
  const real = contains(workspace, absolute) ? absolute : throughLinks(absolute);
  return pathWithin(workspace, real) ?? absolute;
}

/** Where Assay itself may write a label: no link on the way may lead out of `root`. */
export async function writablePath(root: string, label: string): Promise<string> {
  const path = join(root, label);
  if (isInside(label) && contains(await realpath(root), await nearestReal(dirname(path)))) return path;
  throw new AssayError("provenance.outside", `${label} leads outside the workspace, so Assay does not write it.`, {
    remedy: "Replace the link on its path with a folder.",
  });
}

/** The folders on the way to a label, outermost first. */
export function foldersOf(label: string): string[] {
  const parts = label.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}

/** The caller may know the workspace by a link to it. */
function throughLinks(path: string): string {
  try {
    return join(realpathSync(dirname(path)), basename(path));
  } catch {
    return path;
  }
}

async function nearestReal(folder: string): Promise<string> {
  return realpath(folder).catch(() => (dirname(folder) === folder ? folder : nearestReal(dirname(folder))));
}
