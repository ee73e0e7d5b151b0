import { lstat, mkdir, readdir, readFile, readlink, realpath, stat, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { contains } from "../../base/paths";
import { foldersBetween, outermost, type Mechanism, type Policy } from "./policy";

/** Where programs keep their sockets. A socket can be connected to through a read-only mount. */
const MEETING_PLACES = ["/tmp", "/var/tmp", "/run"];
/** Each sandbox has its own, and must be able to write it: semaphores live there. */
const SHARED_MEMORY = "/dev/shm";
const MAX_LINKS = 40;
/** Name servers, and the programs and drivers of NixOS. */
const SYSTEM_NEEDS = ["/etc/resolv.conf", "/run/current-system", "/run/opengl-driver"];
const GPU_DEVICE = /^(nvidia.*|dri|kfd|dxg)$/;

export function bubblewrap(program: string): Mechanism {
  // Other kernels have their private folders in `tmpdir()`.
  const outOfSight = [...new Set([...MEETING_PLACES, SHARED_MEMORY, tmpdir()])];
  return {
    mounts: true,
    outOfSight,
    prefix: async (policy) => [program, ...(await argumentsFor(policy, outOfSight)), "--"],
  };
}

/**
 * Hides nothing: only the workspace looks different. `kept` are the paths in it that stay as they are. With `writable`,
 * all else is read-only. That guards against accidents, and is no sandbox.
 */
export async function standInPrefix(
  program: string,
  workspace: string,
  standIn: string,
  kept: string[],
  writable?: string[],
): Promise<string[]> {
  const open = (writable ? ["/dev", "/proc", ...writable] : ["/"]).flatMap((path) => ["--dev-bind", path, path]);
  const mounts = [
    ...(writable ? ["--ro-bind", "/", "/"] : []),
    ...open,
    ...(await standInMounts(workspace, standIn, kept)),
  ];
  return [program, ...mounts, "--chdir", workspace, "--"];
}

/** Each mount covers the earlier ones, so the order is the meaning. */
async function argumentsFor(policy: Policy, outOfSight: string[]): Promise<string[]> {
  const { workspace, standIn, temporary, network } = policy;
  const [places, writable, devices] = await Promise.all([
    outermost(outOfSight),
    outermost(policy.writable),
    readdir("/dev"),
  ]);
  // A cell may have made one of them a link, which must not bring its target into sight.
  const guarded = await outermost(policy.guarded, (path) => writable.some((root) => contains(root, path)));
  const shown = await entriesLeadingTo([workspace, ...SYSTEM_NEEDS, ...policy.needed], places);
  const inSight = (path: string): boolean =>
    !(standIn !== undefined && contains(workspace, path)) &&
    (![...places, "/dev"].some((place) => contains(place, path)) || shown.some((entry) => contains(entry, path)));
  const hidden = (await outermost([...policy.hidden, ...(await openSockets())])).filter(inSight);
  // A mount point cannot be renamed.
  const pinned = writable.flatMap((root) => [...guarded, ...hidden].flatMap((path) => foldersBetween(root, path)));
  return [
    ...["--die-with-parent", "--new-session", "--unshare-all", "--cap-drop", "ALL"],
    ...(network ? ["--share-net"] : []),
    ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
    ...devices.filter((name) => GPU_DEVICE.test(name)).flatMap((name) => onItself("--dev-bind")(`/dev/${name}`)),
    ...places.flatMap((place) => ["--tmpfs", place]),
    ...shown.flatMap(onItself("--ro-bind-try")),
    ...[...writable, ...new Set(pinned), temporary].flatMap(onItself("--bind")),
    ...(standIn === undefined
      ? guarded.flatMap(onItself("--ro-bind"))
      : await standInMounts(workspace, standIn, policy.guarded)),
    ...(await covers(hidden, temporary)),
    ...places
      .filter((place) => ![...writable, SHARED_MEMORY].includes(place))
      .flatMap((place) => ["--remount-ro", place]),
    ...["--chdir", workspace],
  ];
}

/** A link stays a link: a mount would show its target past the rules that hide it. */
async function standInMounts(workspace: string, standIn: string, kept: string[]): Promise<string[]> {
  const inside = (path: string): boolean => path !== workspace && contains(workspace, path);
  for (const path of kept.filter(inside)) {
    const real = await realpath(path).catch(() => path);
    if (real === path) continue;
    const link = join(standIn, relative(workspace, path));
    await mkdir(dirname(link), { recursive: true });
    // An earlier kernel of the same replay has made it.
    await symlink(real, link).catch(() => undefined);
  }
  return ["--bind", standIn, workspace, ...(await outermost(kept, inside)).flatMap(onItself("--ro-bind"))];
}

function onItself(option: string): (path: string) => string[] {
  return (path) => [option, path, path];
}

/** The whole entry, and not only the path, so that the links on the way to it work. */
async function entriesLeadingTo(paths: string[], places: string[]): Promise<string[]> {
  const spellings = (await Promise.all(paths.map((path) => spellingsOnTheWay(path)))).flat();
  const entries = places.flatMap((place) =>
    spellings
      .filter((path) => contains(place, path))
      .map((path) => join(place, relative(place, path).split(sep)[0] ?? "")),
  );
  return [...new Set(entries)].sort();
}

/** The path, and what it becomes as each link in it is followed in turn. */
async function spellingsOnTheWay(path: string, links = 0): Promise<string[]> {
  const names = links < MAX_LINKS ? path.split(sep) : [];
  for (let count = 2; count <= names.length; count += 1) {
    const start = names.slice(0, count).join(sep);
    const target = await readlink(start).catch(() => null);
    if (target === null) continue;
    return [path, ...(await spellingsOnTheWay(resolve(dirname(start), target, ...names.slice(count)), links + 1))];
  }
  return [path];
}

async function openSockets(): Promise<string[]> {
  const table = await readFile("/proc/net/unix", "utf8").catch(() => "");
  const paths = new Set([...table.matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(([, path = ""]) => path));
  const found = [...paths].map(async (path) => ((await lstat(path).catch(() => null))?.isSocket() ? [path] : []));
  return (await Promise.all(found)).flat();
}

/** Covers each path with an empty one that nobody may open, so that a read fails as forbidden and not as missing. */
async function covers(paths: string[], temporary: string): Promise<string[]> {
  const blanks = join(temporary, "blanks");
  const [file, folder] = [join(blanks, "file"), join(blanks, "folder")];
  await mkdir(blanks, { recursive: true });
  await mkdir(folder, { mode: 0, recursive: true });
  if (!(await lstat(file).catch(() => null))) await writeFile(file, "", { mode: 0 });
  const mounts = paths.map(async (path) => ["--ro-bind", (await stat(path)).isDirectory() ? folder : file, path]);
  return [...onItself("--ro-bind")(blanks), ...(await Promise.all(mounts)).flat()];
}
