import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, realpath, stat } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { z } from "zod";
import { AssayError, codeOf } from "../../../base/errors";
import { replaceFile } from "../../../base/files";
import { explainFault } from "../database/errors";
import { withFileLock } from "../database/lock";
import { identify, isInPlace, isSameFolder, lastingIdentity, type FolderIdentity } from "./identity";

const RECORD_FILE = "workspace.json";
/** In place of an inode number: the data folder belongs to no workspace. */
const UNCLAIMED = "none";
const recordSchema = z.object({ path: z.string(), inode: z.string().nullable(), createdNs: z.string().nullable() });

/** A data folder, and the workspace that it belongs to. */
interface Claim {
  folder: string;
  identity: FolderIdentity;
}

export interface Location {
  folder: string;
  notices: string[];
}

/** Finds or makes the workspace's data folder. `task` runs while no other process opens one. */
export async function withDataFolder<T>(
  home: string,
  workspace: string,
  task: (location: Location) => Promise<T>,
): Promise<T> {
  const path = await workspacePath(workspace);
  return withClaims(home, async (claims, root) => task(await locate(root, claims, path)));
}

/**
 * Gives a workspace the sessions of a folder that is gone, for a move that cannot be recognised: one to another disk,
 * a restored backup, a fresh clone. `from` is the old path, or the name of its data folder.
 * Returns the data folder that the workspace had until now, if any; adopting that one undoes the change.
 */
export async function adoptSessions(options: {
  home: string;
  workspace: string;
  from: string;
}): Promise<{ folder: string; replaced: string | null }> {
  const { home, from } = options;
  const path = await workspacePath(options.workspace);
  return withClaims(home, async (claims) => {
    const identity = await lastingIdentity(path);
    const own = await ownClaim(claims, identity);
    const others = claims.filter((claim) => claim !== own);
    const named = await orphans(
      others.filter((claim) => claim.identity.path === resolve(from) || basename(claim.folder) === from),
    );
    const [chosen] = named;
    if (!chosen || named.length > 1) {
      const choices = (await orphans(others)).map((claim) => `${basename(claim.folder)} (${claim.identity.path})`);
      throw new AssayError("usage.adopt", `"${from}" does not name exactly one workspace that is gone.`, {
        remedy: choices.length > 0 ? `Name one of: ${choices.join(", ")}.` : "There are no sessions to adopt.",
      });
    }
    if (own) await record(own.folder, { path, inode: UNCLAIMED, createdNs: null });
    await record(chosen.folder, identity);
    return { folder: chosen.folder, replaced: own?.folder ?? null };
  });
}

async function withClaims<T>(home: string, task: (claims: Claim[], root: string) => Promise<T>): Promise<T> {
  const root = resolve(home, "workspaces");
  try {
    await mkdir(root, { recursive: true, mode: 0o700 });
    return await withFileLock(join(root, "lock"), async () => task(await readClaims(root), root));
  } catch (error) {
    throw explainFault(error, home);
  }
}

async function locate(root: string, claims: Claim[], path: string): Promise<Location> {
  const current = await identify(path);
  const own = await ownClaim(claims, current);
  if (own) {
    if (own.identity.path !== path) await record(own.folder, current);
    return { folder: own.folder, notices: [] };
  }
  const label = basename(path)
    .replace(/[^\w-]+/g, "_")
    .replace(/^-/, "_");
  const folder = join(root, `${label.slice(0, 32)}-${randomBytes(4).toString("hex")}`);
  await mkdir(folder, { mode: 0o700 });
  await record(folder, await lastingIdentity(path));
  const namesakes = await orphans(claims.filter((claim) => basename(claim.identity.path) === basename(path)));
  const notices = namesakes
    .slice(0, 3)
    .map(
      (claim) =>
        `This workspace starts with no sessions. Those of an earlier folder at ${claim.identity.path} are kept. ` +
        `If this is the same project, run "assay sessions adopt ${basename(claim.folder)}" in it.`,
    );
  return { folder, notices };
}

async function ownClaim(claims: Claim[], current: FolderIdentity): Promise<Claim | undefined> {
  const inPlace = claims.find(({ identity }) => identity.inode !== UNCLAIMED && isInPlace(identity, current));
  if (inPlace) return inPlace;
  for (const claim of claims.filter(({ identity }) => isSameFolder(identity, current))) {
    if (!(await isSnapshot(claim, current.path))) return claim;
  }
  return undefined;
}

/** A filesystem snapshot repeats the identity of a folder that is still there, on another device. */
async function isSnapshot(claim: Claim, path: string): Promise<boolean> {
  if (await isOrphan(claim)) return false;
  return (await stat(claim.identity.path)).dev !== (await stat(path)).dev;
}

async function orphans(claims: Claim[]): Promise<Claim[]> {
  const gone = await Promise.all(claims.map(isOrphan));
  return claims.filter((_, index) => gone[index]);
}

async function isOrphan({ identity }: Claim): Promise<boolean> {
  const there = await identify(identity.path).catch(() => null);
  return there === null || identity.inode === UNCLAIMED || !isInPlace(identity, there);
}

async function readClaims(root: string): Promise<Claim[]> {
  const claims: Claim[] = [];
  const names = (await readdir(root, { withFileTypes: true })).filter((entry) => entry.isDirectory());
  while (names.length > 0) {
    const batch = await Promise.all(names.splice(0, 64).map(({ name }) => readClaim(join(root, name))));
    claims.push(...batch);
  }
  return claims;
}

/** A folder whose record is missing or damaged belongs to no workspace, and can still be adopted by its name. */
async function readClaim(folder: string): Promise<Claim> {
  try {
    return { folder, identity: recordSchema.parse(JSON.parse(await readFile(join(folder, RECORD_FILE), "utf8"))) };
  } catch (error) {
    if (codeOf(error) !== undefined && codeOf(error) !== "ENOENT") throw error;
    return { folder, identity: { path: "an unknown place", inode: UNCLAIMED, createdNs: null } };
  }
}

async function record(folder: string, identity: FolderIdentity): Promise<void> {
  await replaceFile(join(folder, RECORD_FILE), `${JSON.stringify(identity, null, 2)}\n`, { private: true });
}

async function workspacePath(workspace: string): Promise<string> {
  const path = await realpath(workspace).catch(() => null);
  if (path !== null && (await stat(path)).isDirectory()) return path;
  throw new AssayError("usage.workspace", `The workspace ${resolve(workspace)} is not a folder.`, {
    remedy: "Check the path, or create the folder.",
  });
}
