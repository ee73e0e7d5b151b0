// Paths are relative to `root`, with forward slashes; the root itself is "".
import fs from "node:fs";
import { join } from "node:path";
import { logged } from "./openings.mjs";
import { eachInTurn, nextTurn, turnIsOver } from "./turns.mjs";

export async function stat({ paths }) {
  return eachInTurn(paths, (path) => describe(path, false));
}

/** Those of `paths` that are folders, with all the folders beneath them. */
export async function folders({ root, paths, skip, maxEntries }) {
  const found = [];
  const starts = await eachInTurn(paths, (path) => (isFolder(root, path) ? [path] : []));
  for await (const { folder } of descend(root, starts.flat(), skip)) if (found.push(folder) >= maxEntries) break;
  return found;
}

/** Every file and folder that has changed since the given time. */
export async function scan({ root, sinceMs, skip, maxEntries }) {
  const found = [];
  for await (const { entries } of descend(root, [""], skip)) {
    for (const entry of await describeAll(root, entries)) if (entry.changedMs >= sinceMs) found.push(entry);
    if (found.length >= maxEntries) break;
  }
  return found.slice(0, maxEntries);
}

/** What is now at the `paths` that a watcher named, and what changed in the folders that it began to watch too late. */
export async function changes({ root, paths, appeared, late, sinceMs, skip }) {
  const found = new Map();
  const add = (entries) => entries.forEach((entry) => found.set(entry.path, entry));
  add(await describeAll(root, paths));
  const newFolders = appeared.filter((path) => found.get(path)?.type === "folder");
  for await (const { entries } of descend(root, newFolders, skip)) add(await describeAll(root, entries));
  for (const folder of late) {
    const entries = list(root, folder, skip)?.map(({ path }) => path) ?? [];
    add((await describeAll(root, entries)).filter(({ changedMs }) => changedMs >= sinceMs));
  }
  return [...found.values()];
}

export function describe(path, follow) {
  try {
    const status = (follow ? fs.statSync : fs.lstatSync)(path, { throwIfNoEntry: false });
    if (!status) return null;
    return {
      type: status.isFile() ? "file" : status.isDirectory() ? "folder" : "other",
      bytes: status.size,
      mode: status.mode & 0o777,
      modifiedMs: status.mtimeMs,
      changedMs: status.ctimeMs,
      bornMs: status.birthtimeMs,
      signature: `${status.ino}:${status.size}:${status.mtimeMs}`,
    };
  } catch {
    return null;
  }
}

async function* descend(root, starts, skip) {
  const seen = new Set(starts);
  // A Set's iterator also visits what is added while it runs.
  for (const folder of seen) {
    const entries = list(root, folder, skip);
    if (entries === null) continue;
    for (const entry of entries) if (entry.isFolder) seen.add(entry.path);
    yield { folder, entries: entries.map(({ path }) => path) };
    if (turnIsOver()) await nextTurn();
  }
}

/** Null for a folder that cannot be read, or that holds an environment. */
function list(root, folder, skip) {
  try {
    const entries = logged(join(root, folder), () => fs.readdirSync(join(root, folder), { withFileTypes: true }));
    if (folder !== "" && entries.some(({ name }) => skip.markers.includes(name))) return null;
    return entries
      .filter(({ name }) => !skip.names.includes(name))
      .map((entry) => ({
        path: folder === "" ? entry.name : `${folder}/${entry.name}`,
        isFolder: entry.isDirectory(),
      }));
  } catch {
    return null;
  }
}

async function describeAll(root, paths) {
  const described = await eachInTurn(paths, (path) => {
    const file = describe(join(root, path), false);
    return file ? [{ path, ...file }] : [];
  });
  return described.flat();
}

function isFolder(root, path) {
  return describe(join(root, path), path === "")?.type === "folder";
}

export async function remove({ folder }) {
  await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  return null;
}
