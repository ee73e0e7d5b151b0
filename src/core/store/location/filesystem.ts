import { execFile } from "node:child_process";
import { realpath, statfs } from "node:fs/promises";
import { promisify } from "node:util";

export interface Filesystem {
  /** Other machines may have the same files open, so the shared memory of a write-ahead log is unsafe. */
  network: boolean;
  /** A folder keeps its inode number from one mount to the next. */
  stableInodes: boolean;
  /** The first change to a folder of a container's image gives it a new creation time. */
  overlay: boolean;
}

export type FilesystemFacts =
  | { platform: "linux"; magic: number }
  | { platform: "win32"; path: string }
  | { platform: "other"; path: string; mountOutput: string };

const LOCAL: Filesystem = { network: false, stableInodes: true, overlay: false };
const REMOVABLE: Filesystem = { ...LOCAL, stableInodes: false };
const CLUSTER: Filesystem = { ...LOCAL, network: true };
const SHARE: Filesystem = { ...CLUSTER, stableInodes: false };

const LINUX_MAGIC = new Map<number, Filesystem>([
  [0x6969, CLUSTER], // NFS
  [0x0bd00bd0, CLUSTER], // Lustre
  [0x47504653, CLUSTER], // GPFS
  [0x00c36400, CLUSTER], // Ceph
  [0x19830326, CLUSTER], // BeeGFS
  [0xaad7aaea, CLUSTER], // PanFS
  [0x01161970, CLUSTER], // GFS2
  [0x7461636f, CLUSTER], // OCFS2
  [0x5346414f, SHARE], // OpenAFS
  [0x6b414653, SHARE], // kAFS
  [0x517b, SHARE], // SMB
  [0xfe534d42, SHARE], // SMB2
  [0xff534d42, SHARE], // CIFS
  [0x01021997, SHARE], // 9P, as for Windows drives in WSL
  [0x65735546, SHARE], // FUSE: sshfs, virtiofs, buckets
  [0x786f4256, SHARE], // VirtualBox shared folders
  [0x4d44, REMOVABLE], // FAT
  [0x2011bab0, REMOVABLE], // exFAT
  [0x794c7630, { ...LOCAL, overlay: true }],
]);

export async function filesystemOf(folder: string): Promise<Filesystem> {
  if (process.platform === "linux") {
    const { type } = await statfs(folder, { bigint: true });
    return classifyFilesystem({ platform: "linux", magic: Number(BigInt.asUintN(32, type)) });
  }
  // On Windows, this also turns a mapped drive into its UNC path.
  const path = await realpath(folder);
  if (process.platform === "win32") return classifyFilesystem({ platform: "win32", path });
  const mountOutput = await promisify(execFile)("/sbin/mount", { timeout: 5000 }).then(
    ({ stdout }) => stdout,
    () => "",
  );
  return classifyFilesystem({ platform: "other", path, mountOutput });
}

export function classifyFilesystem(facts: FilesystemFacts): Filesystem {
  switch (facts.platform) {
    case "linux":
      return LINUX_MAGIC.get(facts.magic) ?? LOCAL;
    case "win32":
      return /^\\\\(?![?.]\\[a-z]:)/i.test(facts.path) ? SHARE : LOCAL;
    case "other": {
      const [type = "", ...flags] = mountOptions(facts.path, facts.mountOutput);
      if (type === "nfs") return CLUSTER;
      if (type === "msdos" || type === "exfat") return REMOVABLE;
      return type === "" || flags.includes("local") ? LOCAL : SHARE;
    }
  }
}

/** Of the deepest mount that holds `path`, from lines like `/dev/disk3 on /Volumes/x (apfs, local)`. */
function mountOptions(path: string, mountOutput: string): string[] {
  const [deepest] = [...mountOutput.matchAll(/ on (\/.*) \((.*)\)$/gm)]
    .map(([, point = "", options = ""]) => ({ point: point.replace(/\/?$/, "/"), options }))
    .filter(({ point }) => `${path}/`.startsWith(point))
    .sort((a, b) => b.point.length - a.point.length);
  return deepest?.options.split(", ") ?? [];
}
