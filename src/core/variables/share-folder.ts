import { mkdtemp, readdir, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf } from "../../base/errors";

let swept: Promise<void> | undefined;

/** A private temporary folder. Its name says whose it is, so that what a killed host left can be removed. */
export async function makeShareFolder(): Promise<string> {
  const prefix = `assay-share-${hostname()}-`;
  await (swept ??= removeAbandoned(prefix));
  return mkdtemp(join(tmpdir(), `${prefix}${process.pid}-`));
}

async function removeAbandoned(prefix: string): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = name.startsWith(prefix) ? /^(\d+)-\w{6}$/.exec(name.slice(prefix.length))?.[1] : undefined;
    if (pid === undefined || !isGone(Number(pid))) continue;
    // It may be another user's.
    await rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => undefined);
  }
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
