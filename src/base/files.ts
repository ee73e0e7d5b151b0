import { randomBytes } from "node:crypto";
import { access, chmod, constants, mkdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

/**
 * Writes a file whole or not at all, so that a full disk or a crash leaves the old content. An existing file keeps
 * its mode. `path` must not be a symlink, which would be replaced.
 */
export async function replaceFile(path: string, bytes: Buffer, options: { private?: boolean } = {}): Promise<void> {
  const existing = await stat(path).catch(() => null);
  if (existing) await access(path, constants.W_OK);
  await mkdir(dirname(path), { recursive: true, mode: options.private ? 0o700 : 0o777 });
  const temporary = join(dirname(path), `.assay-${randomBytes(6).toString("hex")}.tmp`);
  try {
    await writeFile(temporary, bytes, { flag: "wx", mode: options.private || existing ? 0o600 : 0o666, flush: true });
    // Some filesystems have no modes, and refuse to set one.
    if (existing) await chmod(temporary, existing.mode).catch(() => undefined);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
