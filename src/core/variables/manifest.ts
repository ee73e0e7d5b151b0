import { relative } from "node:path";
import { AssayError } from "../../base/errors";
import { contains } from "../../base/paths";
import type { Generation } from "../../protocol/generation";
import type { Kernel } from "../kernels/kernel";
import { minorVersion, type SkippedVariable, type Part } from "./parts";

/** What a checkpoint holds, and who wrote it. */
export interface Manifest {
  generationId: string;
  /** The last cell of that generation whose effects the variables hold. */
  asOfCellId: string;
  writer: Writer;
  parts: StoredPart[];
  skipped: SkippedVariable[];
}

export interface StoredPart extends Part {
  /** The generation that wrote the file, which names its folder. Later ones keep a part that has not changed. */
  generationId: string;
  digest: string;
  /** The file's size, inode and times when the digest was taken. */
  stamp: string;
}

interface Writer {
  name: string;
  version: string;
  /** Relative for an environment inside the workspace, which is still the same one after the folder has moved. */
  root: string;
  launcher: string | null;
  sandboxed: boolean;
}

/** Whether the generation wrote the checkpoint, or was restored from it. */
export function descendsFrom({ generationId, origin }: Generation, manifest: Manifest): boolean {
  return [generationId, origin?.generationId].includes(manifest.generationId);
}

export function writerOf(kernel: Kernel): Writer {
  const { environment, requested } = kernel.generation;
  const root = environment.environmentRoot;
  return {
    name: environment.environmentName,
    version: environment.version,
    root: contains(kernel.cwd, root) ? relative(kernel.cwd, root) : root,
    launcher: requested.launcher ?? null,
    sandboxed: kernel.sandboxed,
  };
}

/** Throws unless the kernel may load what `writer` wrote. */
export function checkReader(writer: Writer, kernel: Kernel): void {
  const reader = writerOf(kernel);
  const sameVersion = minorVersion(writer.version) === minorVersion(reader.version);
  if (!sameVersion || writer.root !== reader.root || writer.launcher !== reader.launcher) {
    const language = kernel.generation.language === "r" ? "R" : "Python";
    const describe = ({ version, name }: Writer): string => `"${name}" (${language} ${version})`;
    throw new AssayError(
      "checkpoint.environment",
      `The checkpoint was written by a different ${language}: ${describe(writer)}, and this kernel runs ${describe(reader)}.`,
      { remedy: `It was left in place. Select "${writer.name}" and restore again, or run the cells again here.` },
    );
  }
  if (writer.sandboxed && !reader.sandboxed) {
    throw new AssayError(
      "checkpoint.sandbox",
      "The checkpoint was written in the sandbox, and loading it can run code.",
      {
        remedy: 'It was left in place. Set the approval mode to "sandbox" and restore again.',
      },
    );
  }
}
