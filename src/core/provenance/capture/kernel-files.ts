// The files that a kernel's observer leaves in its scratch folder, and those of a kernel on another file system.
import { constants, open } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../../../base/files";
import { isInside } from "../../../base/paths";
import type { Kernel } from "../../kernels/kernel";
import { sha256Schema } from "../../store/schema/trace";
import { writablePath } from "../archive/paths";

const MAX_LISTING_BYTES = 32 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 10 * 60_000;
/** What runs on this machine without being asked to: another machine does not get to write it. */
const NEVER_FETCHED = /(^|\/)(\.git|\.vscode|\.venv|\.pixi|\.envrc|\.env(\.[^/]*)?)(\/|$)/i;

export function hasLocalScratch(kernel: Kernel): boolean {
  return kernel.generation.requested.launcher === undefined;
}

/** What a cell has opened for writing so far. It can be read while the cell runs, and after a crash. */
export function writtenSoFar(kernel: Kernel, cellId: string): Promise<Set<string>> {
  return listing(kernel, cellId, "written");
}

/** The `aimed` of a running cell's report, so far. */
export function aimedSoFar(kernel: Kernel, cellId: string): Promise<Set<string>> {
  return listing(kernel, cellId, "aimed");
}

async function listing(kernel: Kernel, cellId: string, name: string): Promise<Set<string>> {
  const text = hasLocalScratch(kernel) ? await readScratch(join(kernel.scratch, name)) : "";
  const [owner, ...labels] = text.split("\0");
  return new Set(owner === cellId ? labels.filter(isInside) : []);
}

/** Empty unless it is an ordinary file: a cell may have put a link or a pipe in its place. */
export async function readScratch(path: string): Promise<string> {
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(() => null);
  try {
    const status = await file?.stat();
    return file && status?.isFile() && status.size <= MAX_LISTING_BYTES ? await file.readFile("utf8") : "";
  } finally {
    await file?.close();
  }
}

export function mayFetch(label: string): boolean {
  return isInside(label) && !NEVER_FETCHED.test(label);
}

/** Brings a file from the kernel's side to a label under `root`, whole or not at all. */
export async function fetchInto(kernel: Kernel, there: string, root: string, label: string): Promise<void> {
  const path = await writablePath(root, label);
  // A transfer has no time limit of its own: it ends with the connection.
  await writeAtomically(path, (temporary) => kernel.fetchFile(there, temporary, new AbortController().signal));
}

/** The files in the kernel's folder that changed during its last cell. */
export async function changedThere(kernel: Kernel): Promise<string[]> {
  const found = await kernel.request("provenance.changed", {}, AbortSignal.timeout(REQUEST_TIMEOUT_MS));
  return z.array(z.string()).parse(found).filter(mayFetch);
}

/** Null for a path at which there is no file, and false for a file that could not be hashed. */
export async function hashThere(kernel: Kernel, paths: string[]): Promise<(string | false | null)[]> {
  if (paths.length === 0) return [];
  const hashes = await kernel.request("provenance.hashes", { paths }, AbortSignal.timeout(REQUEST_TIMEOUT_MS));
  return z.array(z.union([sha256Schema, z.literal(false), z.null()])).parse(hashes);
}
