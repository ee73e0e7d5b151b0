// A workspace on disk, and what users do to it.
import { readFileSync, renameSync, rmSync, existsSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { Change } from "./session";

/** Null stands for no file. */
export type Bytes = Buffer | null;

export function same(a: Bytes, b: Bytes) {
  return a === null || b === null ? a === b : a.equals(b);
}

export class World {
  /** For each file that cells wrote: what it was before the first of them. */
  readonly originals = new Map<string, Bytes>();
  /** For the same files: what each of those cells left. */
  readonly versions = new Map<string, Bytes[]>();
  /** What each change left of a file that a cell had written. */
  readonly edits = new Map<Change, Bytes>();

  constructor(readonly folder: string) {}

  read(path: string): Bytes {
    const file = join(this.folder, path);
    return existsSync(file) ? readFileSync(file) : null;
  }

  write(path: string, bytes: Bytes) {
    if (bytes === null) rmSync(join(this.folder, path), { force: true });
    else writeFileSync(join(this.folder, path), bytes);
  }

  addVersion(path: string, bytes: Bytes) {
    this.versions.set(path, [...(this.versions.get(path) ?? []), bytes]);
  }

  /** The files that are not as the last cell to write them left them. */
  editedByHand() {
    return [...this.versions].filter(([path, all]) => !same(this.read(path), all.at(-1)!)).map(([path]) => path);
  }

  apply(change: Change) {
    this.#change(change);
    if (this.versions.has(change.path)) this.edits.set(change, this.read(change.path));
  }

  #change(change: Change) {
    const file = join(this.folder, change.path);
    switch (change.how) {
      case "write":
        return writeFileSync(file, change.content);
      case "rename over":
        writeFileSync(`${file}.new`, change.content);
        return renameSync(`${file}.new`, file);
      case "delete":
        return rmSync(file);
      case "put back":
        return this.write(change.path, this.versions.get(change.path)![change.version]!);
      case "edit, keeping size and time": {
        const { atimeMs, mtimeMs } = statSync(file);
        const edited = readFileSync(file, "utf8").replace(/\d(?=\D*$)/, (digit) => `${(Number(digit) + 1) % 10}`);
        writeFileSync(file, edited);
        return utimesSync(file, atimeMs / 1000, mtimeMs / 1000);
      }
      case "insert a row": {
        // While a kernel has the database open, the row stays in the log and the file itself does not change.
        const database = new Database(file);
        database.pragma("journal_mode = wal");
        database.exec(`create table if not exists t (value); insert into t values (${change.value})`).close();
      }
    }
  }
}
