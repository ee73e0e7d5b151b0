import fs from "node:fs";
import { join } from "node:path";
import { logged } from "./openings.mjs";
import { eachInTurn, nextTurn, turnIsOver } from "./turns.mjs";
import { describe } from "./walk.mjs";

/** The sorted names of each listing, a folder's with a slash at the end. Null where they cannot all be read. */
export async function list({ listings, ignored, maxEntries }) {
  return eachInTurn(listings, (listing) => namesOf(listing, ignored, maxEntries).catch(() => null));
}

/** Where each path leads, if a link is on its way; else null. */
export async function targets({ paths }) {
  return eachInTurn(paths, (path) => {
    try {
      const real = fs.realpathSync.native(path);
      return real === path ? null : real;
    } catch {
      return null;
    }
  });
}

async function namesOf({ folder, fits, depth, untilMs = Infinity }, ignored, maxEntries) {
  const names = [];
  const linked = new Set();
  const waiting = [{ prefix: "", level: 1 }];
  let count = 0;
  for (const { prefix, level } of waiting) {
    const path = join(folder, prefix);
    const changedSince = describe(path, true)?.modifiedMs > untilMs;
    for (const entry of entriesOf(path)) {
      if ((count += 1) > maxEntries) return null;
      if (ignored.test(entry.name)) continue;
      const name = prefix + entry.name;
      if (changedSince && arrivedAfter(join(folder, name), untilMs)) continue;
      const isFolder = entry.isSymbolicLink() ? isNewFolder(join(folder, name), linked) : entry.isDirectory();
      if (!fits || fits.test(name)) names.push(isFolder ? `${name}/` : name);
      if (isFolder && level < depth) waiting.push({ prefix: `${name}/`, level: level + 1 });
      if (turnIsOver()) await nextTurn();
    }
  }
  return names.sort();
}

function entriesOf(folder) {
  try {
    return logged(folder, () => fs.readdirSync(folder, { withFileTypes: true }));
  } catch (error) {
    if (error.code === "ENOENT" || error.code === "ENOTDIR") return [];
    throw error;
  }
}

/** A file that was moved here keeps its birth. A folder's other times move with what it holds. */
function arrivedAfter(path, timeMs) {
  const entry = describe(path, false);
  return (entry?.type === "folder" ? entry.bornMs : entry?.changedMs) > timeMs;
}

/** Each linked folder is entered once, since links can form a circle. */
function isNewFolder(link, linked) {
  if (describe(link, true)?.type !== "folder") return false;
  const real = fs.realpathSync(link);
  return !linked.has(real) && Boolean(linked.add(real));
}
