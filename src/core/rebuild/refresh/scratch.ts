// Where a refresh builds: a copy of the workspace, and a store of its own. Nothing here is seen until it is installed.
import { lstat, mkdir, mkdtemp, readdir, realpath, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isInside } from "../../../base/paths";
import type { Archive } from "../../provenance/archive/archive";
import { shareKey } from "../../provenance/archive/dotenv";
import { foldersOf, writablePath } from "../../provenance/archive/paths";
import { wholeOf } from "../../provenance/differences/databases";
import { readsOf } from "../../provenance/graph/nodes";
import { Provenance } from "../../provenance/provenance";
import { openMemoryDatabase } from "../../store/open";
import { Store } from "../../store/store";
import { Copier } from "../copier";
import type { Files, Product } from "./schedule";
import type { Step } from "./steps";

const LOGS = [".wal", "-wal", "-shm", "-journal"];

export class Scratch {
  readonly folder: string;
  /** For the kernels' own temporary files. */
  readonly temporary: string;
  readonly store: Store;
  readonly provenance: Provenance;
  /** Changed files of the workspace that could not be copied. */
  readonly lacking: string[] = [];
  /** For each cell here that is only the imports of a recorded one, that one. */
  readonly importsOf = new Map<string, string>();
  /** What each path holds: `today`, `none`, or a hash. */
  readonly #held = new Map<string, string>();
  readonly #copier: Copier;

  private constructor(
    private readonly root: string,
    private readonly real: Archive,
    readonly sandboxed: boolean,
  ) {
    this.folder = join(root, "workspace");
    this.temporary = join(root, "tmp");
    this.store = new Store(openMemoryDatabase(), root);
    this.provenance = new Provenance({
      workspace: this.folder,
      standsFor: real,
      store: this.store,
      emit: () => undefined,
      log: real.log,
      budgetBytes: () => Infinity,
    });
    shareKey(real, this.provenance.archive);
    this.#copier = new Copier(real, this.folder, sandboxed);
  }

  static async create(real: Archive, sandboxed: boolean): Promise<Scratch> {
    const root = await realpath(await mkdtemp(join(tmpdir(), "assay-refresh-")));
    await Promise.all(["workspace", "tmp"].map((name) => mkdir(join(root, name))));
    return new Scratch(root, real, sandboxed);
  }

  /** All of it, since new data may lead code to other files. Those that changed since that time come first. */
  async fill(sinceMs: number, signal: AbortSignal): Promise<void> {
    const { files } = await this.#copier.survey(sinceMs);
    const left = new Set(await this.#copier.bringAll(files, sinceMs, signal));
    for (const file of files) {
      if (!left.has(file)) this.#held.set(file.path, "today");
      else this.lacking.push(file.path);
    }
  }

  async place(files: Files): Promise<void> {
    for (const [path, content] of files) {
      const wanted = typeof content === "string" ? content : content.sha256;
      if (!isInside(path) || this.#held.get(path) === wanted) continue;
      await this.#remove(path);
      if (typeof content !== "string") await this.#copier.copy(content.file ?? "", path);
      else if (content === "today" && (await exists(join(this.real.workspace, path))))
        await this.#copier.bring(path, { written: false });
      this.#held.set(path, wanted);
    }
  }

  /**
   * Gives a step the folder as it first found it: without what it made, so that code which will not make a thing twice
   * can run. Returns the way to bring back the other files of its folders.
   */
  async clearFor({ trace, records: [record] }: Step): Promise<() => Promise<void>> {
    const { created = [], deleted = [], folders = [], made = [] } = trace;
    const inputs = readsOf(record).map(({ input }) => input);
    // A rename makes a file look new, though the cell may have read it.
    const read = new Set(inputs.flatMap(({ kind, path }) => (kind === undefined ? path : [])));
    for (const path of created) if (!read.has(path)) await this.#remove(path);
    const isLookedInto = (folder: string): boolean => inputs.some(({ path }) => `${path}/`.startsWith(`${folder}/`));
    const own = made.filter(
      (folder) => !isLookedInto(folder) && !foldersOf(folder).some((outer) => made.includes(outer)),
    );
    const aside = await mkdtemp(join(this.root, "aside-"));
    for (const [index, folder] of own.entries())
      await this.#attempt(folder, (at) => rename(at, join(aside, `${index}`)));

    const touched = [...record.writers.keys(), ...deleted, ...made].filter(isInside);
    const isOwn = (folder: string): boolean => [...foldersOf(folder), folder].some((outer) => own.includes(outer));
    for (const folder of new Set([...folders, ...touched.flatMap(foldersOf)])) {
      if (!isOwn(folder) && !folder.startsWith(".assay"))
        await this.#attempt(folder, (at) => mkdir(at, { recursive: true }));
    }
    // What a cell only deletes has to exist, and may hold anything.
    for (const path of deleted) await this.#attempt(path, (at) => writeFile(at, "", { flag: "wx" }));
    return async () => {
      for (const [index, folder] of own.entries())
        await this.#attempt(folder, (at) => merge(join(aside, `${index}`), at));
      for (const path of deleted) this.#held.delete(path);
    };
  }

  /** What a cell that ran here made. */
  productsOf(cellId: string): Map<string, Product> {
    const { archive } = this.provenance;
    const products = archive.versions.ofCell(cellId).map((row): [string, Product] => {
      this.#held.set(row.path, row.sha256);
      const file = row.content === "stored" ? archive.blobPath(row.sha256) : join(this.folder, row.path);
      return [row.path, { ...row, file }];
    });
    return new Map(products);
  }

  async remove(): Promise<void> {
    await this.provenance.close();
    this.store.close();
    await this.real.disk.run("remove", { folder: this.root }).catch(() => undefined);
  }

  /** A log goes with its database: beside another one it would corrupt that. */
  async #remove(path: string): Promise<void> {
    const logs = wholeOf(path) === path ? LOGS.map((suffix) => path + suffix).filter((log) => this.#held.has(log)) : [];
    for (const one of [path, ...logs]) {
      await this.#attempt(one, (at) => rm(at, { force: true }));
      this.#held.delete(one);
    }
  }

  /** What cannot be done here is left for the cell to meet. */
  async #attempt(label: string, work: (path: string) => Promise<unknown>): Promise<void> {
    await writablePath(this.folder, label)
      .then(work)
      .catch(() => undefined);
  }
}

function exists(path: string): Promise<boolean> {
  return lstat(path).then(
    () => true,
    () => false,
  );
}

/** Moves over whatever `to` lacks. */
async function merge(from: string, to: string): Promise<void> {
  if (!(await exists(to))) return rename(from, to);
  for (const name of await readdir(from).catch(() => [])) await merge(join(from, name), join(to, name));
}
