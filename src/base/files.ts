import { randomBytes } from "node:crypto";
import { createReadStream, createWriteStream, renameSync, rmSync, writeFileSync } from "node:fs";
import { access, chmod, constants, mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { codeOf } from "./errors";

/**
 * Has `write` make a temporary file, which then takes the place of `path`. So a full disk or a crash leaves the old
 * content. `path` must not be a symlink, which would be replaced.
 */
export async function writeAtomically(path: string, write: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = temporaryBeside(path);
  await mkdir(dirname(path), { recursive: true });
  try {
    await write(temporary);
    await rename(temporary, path).catch((error: unknown) => {
      // Windows replaces no file that a program has open, as a kernel may. It does let the file be written.
      if (process.platform !== "win32" || codeOf(error) !== "EPERM") throw error;
      return pipeline(createReadStream(temporary), createWriteStream(path, { flush: true }));
    });
  } finally {
    await rm(temporary, { force: true });
  }
}

/** Atomically. An existing file keeps its mode. */
export async function replaceFile(
  path: string,
  content: Buffer | string,
  options: { private?: boolean } = {},
): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (existing) await access(path, constants.W_OK);
  if (options.private) await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writeAtomically(path, async (temporary) => {
    await writeFile(temporary, content, { flag: "wx", mode: options.private || existing ? 0o600 : 0o666, flush: true });
    if (existing) await trySetMode(temporary, existing.mode);
  });
}

/** Atomically, for a small private file in a folder that exists. */
export function replaceFileSync(path: string, content: string): void {
  const temporary = temporaryBeside(path);
  try {
    writeFileSync(temporary, content, { flag: "wx", mode: 0o600 });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Some filesystems have no modes, and refuse to set one. */
export async function trySetMode(path: string, mode: number): Promise<void> {
  await chmod(path, mode).catch(() => undefined);
}

export function temporaryBeside(path: string): string {
  return join(dirname(path), `.assay-${randomBytes(6).toString("hex")}.tmp`);
}
