import { chmod, stat } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { filesystemOf } from "./filesystem";

/** What tells one folder from another without a marker inside it. Null where the filesystem cannot say. */
export interface FolderIdentity {
  path: string;
  inode: string | null;
  createdNs: string | null;
}

/** Filesystems stamp creation from a coarse clock. */
const CLOCK_TICK_MS = 20;

export async function identify(path: string): Promise<FolderIdentity> {
  const [stats, filesystem] = await Promise.all([stat(path, { bigint: true }), filesystemOf(path)]);
  if (!filesystem.stableInodes) return { path, inode: null, createdNs: null };
  const known = stats.birthtimeNs > 0n && !(await creationTimesAreFaked());
  return { path, inode: String(stats.ino), createdNs: known ? String(stats.birthtimeNs) : null };
}

/** An identity that is fit to be recorded: it will not change, and no later folder can have it. */
export async function lastingIdentity(path: string): Promise<FolderIdentity> {
  if ((await filesystemOf(path)).overlay) {
    // Setting the mode that it has already lifts the folder out of the image. Where that is refused, so is any write.
    await chmod(path, (await stat(path)).mode).catch(() => undefined);
  }
  const { birthtimeMs } = await stat(path);
  if (Math.abs(Date.now() - birthtimeMs) < CLOCK_TICK_MS) await delay(CLOCK_TICK_MS);
  return identify(path);
}

/** The path is the same, and nothing that is known of both says that the folder was replaced. */
export function isInPlace(recorded: FolderIdentity, current: FolderIdentity): boolean {
  const agrees = (key: "inode" | "createdNs"): boolean =>
    recorded[key] === null || current[key] === null || recorded[key] === current[key];
  return recorded.path === current.path && agrees("inode") && agrees("createdNs");
}

/** Proof, wherever the folder is now. An inode number alone is none: a deleted folder's is soon given to another. */
export function isSameFolder(recorded: FolderIdentity, current: FolderIdentity): boolean {
  return current.createdNs !== null && recorded.createdNs === current.createdNs && recorded.inode === current.inode;
}

/**
 * Without `statx`, Node gives the change time as the creation time, even for /proc, which has none. Wine gives the time
 * of the last write, even for the Windows folder, which was filled after it was made.
 */
async function creationTimesAreFaked(): Promise<boolean> {
  if (process.platform === "win32") {
    const windows = await stat(process.env.SYSTEMROOT ?? "C:\\Windows", { bigint: true }).catch(() => null);
    return windows !== null && windows.birthtimeNs === windows.mtimeNs;
  }
  if (process.platform !== "linux") return false;
  const proc = await stat("/proc/self", { bigint: true }).catch(() => null);
  return proc !== null && proc.birthtimeNs > 0n;
}
