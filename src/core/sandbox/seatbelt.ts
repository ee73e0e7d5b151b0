import { realpath } from "node:fs/promises";
import { foldersBetween, type Mechanism, type Policy } from "./policy";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** No rule lets a process reach the services that start programs outside: launchd, Launch Services, Apple events. */
const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read*)",
  "(allow signal (target same-sandbox))",
  "(allow process-info* (target same-sandbox))",
  '(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))',
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.PowerManagement.control" "com.apple.fonts"))',
  '(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/ptmx") (subpath "/dev/fd"))',
];
const NETWORK = [
  "(allow system-socket)",
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow network-bind network-inbound (local ip "*:*"))',
  '(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.networkd" "com.apple.ocspd" "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))',
];

export const seatbelt: Mechanism = {
  mounts: false,
  outOfSight: [],
  prefix: async (policy) => [SANDBOX_EXEC, ...(await seatbeltArguments(policy)), "--"],
};

/** The last rule that matches decides. Paths travel as parameters, so that no name can add to the profile. */
export async function seatbeltArguments(policy: Policy): Promise<string[]> {
  const { temporary, standIn, network } = policy;
  const [writable, guarded, hidden] = await Promise.all([
    spellingsOf([...policy.writable, ...(standIn === undefined ? [] : [standIn]), temporary]),
    spellingsOf(policy.guarded),
    spellingsOf(policy.hidden),
  ]);
  const pinned = writable.flatMap((root) => [...guarded, ...hidden].flatMap((path) => foldersBetween(root, path)));
  const parameters: string[] = [];
  const rule = (action: string, filter: string, paths: string[]): string[] =>
    paths.map((path) => `(${action} (${filter} (param "P${parameters.push(path) - 1}")))`);
  const profile = [
    ...BASE,
    ...(network ? NETWORK : []),
    "(allow system-socket (socket-domain AF_UNIX))",
    ...rule("allow network-bind network-inbound network-outbound", "subpath", [temporary]),
    ...rule("allow file-write*", "subpath", writable),
    ...rule("deny file-write*", "subpath", guarded),
    ...rule("deny file-write-unlink", "literal", [...new Set(pinned)]),
    ...rule("deny file-read* file-write*", "subpath", hidden),
  ];
  return ["-p", profile.join("\n"), ...parameters.map((path, index) => `-DP${index}=${path}`)];
}

/** Rules are matched against real paths. The given one covers the link itself, and what does not exist yet. */
async function spellingsOf(paths: string[]): Promise<string[]> {
  return [...new Set([...paths, ...(await Promise.all(paths.map((path) => realpath(path).catch(() => path))))])];
}
