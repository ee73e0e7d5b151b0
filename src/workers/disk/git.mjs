// Reads the repository's own files: starting git would cost more than all the rest of capture.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";

/** The commit that is checked out where `folder` is; null outside a repository, or before its first commit. */
export async function commit({ folder }) {
  const repository = findRepository(folder);
  const head = repository && textOf(join(repository, "HEAD"));
  if (!head) return null;
  const reference = /^ref: (.+)/.exec(head)?.[1];
  const found = reference ? lookUp(repository, reference) : head;
  return /^[0-9a-f]{40,64}$/.test(found ?? "") ? found : null;
}

function findRepository(folder) {
  const marker = join(folder, ".git");
  const status = fs.existsSync(marker) ? fs.statSync(marker) : null;
  if (status?.isDirectory()) return marker;
  // A worktree or a submodule has a file that points to the repository.
  const pointer = status && /^gitdir: (.+)/.exec(textOf(marker) ?? "")?.[1];
  if (pointer) return resolve(folder, pointer);
  return dirname(folder) === folder ? null : findRepository(dirname(folder));
}

function lookUp(repository, reference) {
  const common = resolve(repository, textOf(join(repository, "commondir")) ?? ".");
  const loose = textOf(join(common, reference));
  if (loose) return loose;
  const packed = textOf(join(common, "packed-refs"))?.split("\n");
  return packed?.find((line) => line.endsWith(` ${reference}`))?.split(" ")[0];
}

function textOf(path) {
  try {
    return fs.statSync(path, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(path, "utf8").trim() : null;
  } catch {
    return null;
  }
}
