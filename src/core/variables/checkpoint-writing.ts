import { join } from "node:path";
import { z } from "zod";
import type { Kernel } from "../kernels/kernel";
import type { CheckpointFolder } from "./checkpoint-folder";
import { descendsFrom, writerOf, type Manifest, type StoredPart } from "./manifest";
import { discardStaging, partSchema, reachesOurFiles, skippedSchema, stagingFolder } from "./parts";
import { parseResult } from "./results";

const writtenSchema = z.object({
  asOfCellId: z.string().nullable(),
  holdsData: z.boolean(),
  parts: z.array(partSchema),
  skipped: z.array(skippedSchema),
});

export interface WriteOptions {
  folder: CheckpointFolder;
  previous: Manifest | undefined;
  limitBytes: number;
  /** Gives way to a cell, and then rejects. */
  idle: boolean;
  signal: AbortSignal;
}

/** Has the kernel write what may have changed, and describes the result. Null if the previous checkpoint should stand. */
export async function writeCheckpoint(kernel: Kernel, options: WriteOptions): Promise<Manifest | null> {
  const { folder, previous, limitBytes, idle, signal } = options;
  const { generationId } = kernel.generation;
  const here = await folder.prepare(generationId);
  const staging = reachesOurFiles(kernel) ? null : stagingFolder(kernel);
  try {
    const held = (previous?.parts ?? []).map(({ file, names, bytes }) => ({ file, names, bytes }));
    const params = { folder: staging ?? here, parts: held, limitBytes };
    const written = await parseResult(writtenSchema, kernel.request("checkpoints.write", params, signal, { idle }));
    // After a crash, a look around in the new kernel must not cost the user what the old one held.
    const worthKeeping = previous
      ? descendsFrom(kernel.generation, previous) || written.holdsData
      : written.holdsData || written.parts.length > 0;
    if (written.asOfCellId === null || !worthKeeping) return null;

    const parts: StoredPart[] = [];
    for (const part of written.parts) {
      const kept = previous?.parts.find(({ file }) => file === part.file);
      if (!kept && staging) await kernel.fetchFile(`${staging}/${part.file}`, join(here, part.file), signal);
      parts.push(kept ?? (await folder.commit(generationId, part, signal)));
    }
    return { generationId, asOfCellId: written.asOfCellId, writer: writerOf(kernel), parts, skipped: written.skipped };
  } finally {
    // Not awaited, since it queues behind the cell that may have ended this write.
    if (staging) void discardStaging(kernel.request.bind(kernel), staging);
  }
}
