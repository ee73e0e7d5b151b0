import { realpath } from "node:fs/promises";
import { resolve } from "node:path";
import { pathWithin } from "../../../base/paths";
import type { Archive } from "./archive";

/** The label of what each path leads to, or null where no link is on the way. */
export async function destinationsOf(archive: Archive, labels: string[]): Promise<(string | null)[]> {
  if (labels.length === 0) return [];
  const root = await realpath(archive.workspace);
  const targets = await archive.disk.run("targets", { paths: labels.map((label) => resolve(root, label)) });
  return targets.map((target) => target && (pathWithin(root, target) ?? target));
}
