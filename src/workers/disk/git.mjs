// The commit is read from the repository's own files, so that git is started only where there is one.
import { execFile } from "node:child_process";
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

/** Whether a tracked file differs from the commit. Null when git is not there, fails, or takes too long. */
export function uncommitted({ folder, timeoutMs }) {
  // It takes no lock that the user's own git could run into, and starts no monitor.
  const options = ["-C", folder, "--no-optional-locks", "-c", "core.fsmonitor="];
  const status = ["status", "--porcelain", "--untracked-files=no", "--no-renames", "--ignore-submodules=untracked"];
  // Windows looks for a program in the current folder first, so that must not be the workspace.
  const settings = { cwd: dirname(process.execPath), timeout: timeoutMs, windowsHide: true };
  return new Promise((resolve) => {
    execFile("git", [...options, ...status], settings, (error, changes) =>
      resolve(changes ? true : error ? null : false),
    );
  });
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
