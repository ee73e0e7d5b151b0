import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { z } from "zod";
import type { Kernel, ServiceRequest } from "../kernels/kernel";
import { parseResult } from "./results";

/** One file, which holds variables that share objects. Its name comes from a kernel, and must not lead anywhere. */
export const partSchema = z.object({
  file: z.string().regex(/^[\w-]{1,64}\.\w{1,8}$/),
  names: z.array(z.string()),
  bytes: z.number().nonnegative(),
});
export const skippedSchema = z.object({ name: z.string(), reason: z.string() });
const loadedSchema = z.object({ restored: z.array(z.string()), missing: z.array(skippedSchema) });

export type Part = z.infer<typeof partSchema>;
/** A variable that was not saved or not loaded. */
export type SkippedVariable = z.infer<typeof skippedSchema>;
export type Loaded = z.infer<typeof loadedSchema>;

/** Whether the kernel can use Assay's private folders, or files must be copied over its connection. */
export function reachesOurFiles(kernel: Kernel): boolean {
  return kernel.generation.requested.launcher === undefined && !kernel.sandboxed;
}

/** A new folder on the kernel's side, for files on their way to or from Assay. */
export function stagingFolder(kernel: Kernel): string {
  return `${kernel.scratch}/variables-${randomUUID()}`;
}

/** A failure does no harm: the folder also goes when the kernel does. */
export async function discardStaging(request: ServiceRequest, folder: string): Promise<void> {
  await request("checkpoints.discard", { folder }).catch(() => undefined);
}

/** Loads files of Assay into the kernel's namespace. */
export async function loadParts(
  kernel: Kernel,
  method: "checkpoints.load" | "sharing.load",
  parts: (Part & { path: string })[],
  signal: AbortSignal,
): Promise<Loaded> {
  const load = (placed: typeof parts): Promise<Loaded> =>
    parseResult(loadedSchema, kernel.request(method, { parts: placed }, signal));
  if (reachesOurFiles(kernel)) return load(parts);

  const folder = stagingFolder(kernel);
  const there = (path: string): string => `${folder}/${basename(path)}`;
  try {
    for (const { path } of parts) await kernel.sendFile(path, there(path), signal);
    return await load(parts.map((part) => ({ ...part, path: there(part.path) })));
  } finally {
    await discardStaging(kernel.request.bind(kernel), folder);
  }
}

/** Compiled code and pickles carry over between two releases only if they agree in this. */
export function minorVersion(version: string): string {
  return version.split(".").slice(0, 2).join(".");
}
