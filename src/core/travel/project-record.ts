// Keeps the store in step with the record in the workspace, through clones, pulls and changes of branch.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { AssayError, messageOf } from "../../base/errors";
import { listed } from "../../base/text";
import { VERSION } from "../../base/version";
import { Mutex } from "../../base/waiting";
import { RECORD_FOLDER } from "../../protocol/project-record";
import { namesIn } from "../environments/disk";
import type { Archive } from "../provenance/archive/archive";

const SETTING = "provenance.record";
/** The records of single artifacts that the user has asked about, by their absolute paths. */
const SINGLES = "provenance.single-records";
const MAX_LISTED = 3;

/** The files as they were last taken up, and what was wrong with them. */
const takenSchema = z
  .object({ stamp: z.string(), damage: z.array(z.string()), lacks: z.array(z.string()) })
  .catch({ stamp: "", damage: [], lacks: [] });

export class ProjectRecord {
  readonly #folder: string;
  readonly #mutex = new Mutex();
  #taken: z.infer<typeof takenSchema>;
  #folderStamp: string | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly onChange: () => void,
  ) {
    this.#folder = join(archive.workspace, RECORD_FOLDER);
    this.#taken = takenSchema.parse(undefined);
  }

  /** What the user should know of the record, in sentences. */
  get problems(): string[] {
    const { damage, lacks } = this.#taken;
    if (damage.length > 0) {
      const more = damage.length - MAX_LISTED;
      return [...damage.slice(0, MAX_LISTED), ...(more > 0 ? [`${more} more of its files cannot be read.`] : [])];
    }
    const remedy = "Have whoever made those results run `assay provenance --save` again.";
    return lacks.length > 0 ? [`The record in ${RECORD_FOLDER} lacks ${listed(lacks, MAX_LISTED)}. ${remedy}`] : [];
  }

  /** Git replaces the files that it changes, which shows on their folder. So most calls cost one look at that. */
  async follow(closing: AbortSignal): Promise<void> {
    if (closing.aborted) return this.#mutex.drained();
    if (stampOf(this.#folder) === this.#folderStamp && this.#taken.damage.length === 0) return;
    const before = this.problems.join();
    const isFirst = this.#folderStamp === undefined;
    await this.#takeUp();
    if (!isFirst && this.problems.join() !== before) for (const text of this.problems) this.archive.log.warn(text);
  }

  /** For work whose result would be false, or would lose something, if a part of the record were passed over. */
  async require({ complete }: { complete: boolean }): Promise<void> {
    await this.#takeUp();
    const [problem] = this.problems;
    if (problem === undefined || (!complete && this.#taken.damage.length === 0)) return;
    throw new AssayError("provenance.record", `The project's record cannot be used: ${problem}`, {
      remedy: "Then try again.",
    });
  }

  /** Takes up the record of one artifact, for as long as that file is there. */
  async include(file: string): Promise<void> {
    this.archive.store.settings.set(SINGLES, [...new Set([...this.#singles(), file])]);
    await this.#takeUp();
  }

  #singles(): string[] {
    return z.array(z.string()).catch([]).parse(this.archive.store.settings.get(SINGLES));
  }

  #takeUp(): Promise<void> {
    return this.#mutex.run(async () => {
      const { store, workspace } = this.archive;
      const folderStamp = stampOf(this.#folder);
      const names = folderStamp === "" ? [] : (await namesIn(this.#folder)).sort();
      const paths = names.map((name) => join(this.#folder, name));
      const singles = [...paths.filter((path) => path.endsWith(".assay.json")), ...this.#singles()];
      const stamps = [...paths, ...singles].map((path) => `${basename(path)} ${stampOf(path)}`);
      // A later Assay may read what this one cannot.
      const stamp =
        stamps.length === 0
          ? ""
          : createHash("sha256")
              .update([VERSION, ...stamps].join())
              .digest("hex");
      this.#taken = takenSchema.parse(store.settings.get(SETTING));
      try {
        if (stamp === this.#taken.stamp) return;
        const [{ readFolder }, { receive }] = await Promise.all([import("./folder"), import("./receive")]);
        const { files, damage } = await readFolder(workspace);
        if (singles.length > 0) await (await import("./single-records")).addSingleRecords(this.archive, singles, files);
        this.#taken = { stamp, damage, lacks: await receive(this.archive, files, damage.length === 0) };
        store.settings.set(SETTING, this.#taken);
        this.onChange();
      } catch (error) {
        this.#taken = { stamp, damage: [`${RECORD_FOLDER} could not be read (${messageOf(error)}).`], lacks: [] };
      } finally {
        this.#folderStamp = folderStamp;
      }
    });
  }
}

/** Empty where there is nothing. */
function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs} ${stats.mtimeMs}` : "";
  } catch {
    return "";
  }
}
