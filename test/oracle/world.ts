// A workspace on disk, and what users do to it.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import Database from "better-sqlite3";
import { temporaryFolder } from "../support/folders";
import type { Runtime } from "./interpreter";
import type { Cell, Change } from "./session";

/** Null stands for no file. */
export type Bytes = Buffer | null;

export function same(a: Bytes, b: Bytes) {
  return a === null || b === null ? a === b : a.equals(b);
}

function copyFolder(from: string, to: string) {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    // Python would trust the compiled form of a module whose source has kept its size and time. The cells build
    // DuckDB's files, whose bytes differ each time, so that only what is read from them can be compared.
    if (/^(__pycache__|\.assay)$|-shm$|\.duckdb/.test(entry.name)) continue;
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (entry.isFile()) writeFileSync(target, readFileSync(source));
    else {
      mkdirSync(target);
      copyFolder(source, target);
    }
  }
}

export class World {
  /** For each file that cells wrote: what it was before the first of them. */
  readonly originals = new Map<string, Bytes>();
  /** For the same files: what each of those cells left. */
  readonly versions = new Map<string, Bytes[]>();
  /** What each change left of a file that a cell had written. */
  readonly edits = new Map<Change, Bytes>();

  /** The unseeded numbers that each cell printed. */
  readonly draws = new Map<Cell, string[]>();

  /** By the id that Assay gave each. */
  readonly cells = new Map<string, Cell>();

  constructor(
    readonly folder: string,
    readonly runtime: Runtime,
  ) {}

  /** The process variables that the workspace sets. */
  get variables() {
    return parseEnv(this.read(".env")?.toString() ?? "");
  }

  /** The files alone, in a new folder. */
  copy() {
    const copy = new World(temporaryFolder(), this.runtime);
    copyFolder(this.folder, copy.folder);
    return copy;
  }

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
      case "link":
        rmSync(file, { force: true });
        return symlinkSync(change.to, file);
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
