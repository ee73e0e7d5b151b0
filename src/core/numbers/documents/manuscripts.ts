// Which documents are checked, and the check of their numbers against all of the workspace's cells.
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { z } from "zod";
import { decodeText } from "../../../base/encoding";
import { AssayError, messageOf } from "../../../base/errors";
import { isSearched, SKIPPED } from "../../../base/skipped-folders";
import type { QuotedNumber } from "../../../protocol/cell";
import { isDocument, toCheckedNumber, type DocumentNumber, type MarkedNumber } from "../../../protocol/number";
import type { Archive } from "../../provenance/archive/archive";
import { labelOf } from "../../provenance/archive/paths";
import { Checker } from "../check";
import { gatherEvidence } from "../evidence";
import type { Markup } from "../prose/markup";
import { quotedNumbers } from "./quoted";
import { referencesOf } from "./references";

const CELLS = 2_000;
const MAX_ENTRIES = 1_000_000;
const MAX_BYTES = 5_000_000;
/** By path, whether the user wants it checked. */
const CHOICES = "manuscripts";
const choicesSchema = z.record(z.string(), z.boolean()).catch({});

export class Manuscripts {
  constructor(private readonly archive: Archive) {}

  /** Those that the user chose, and those that show an artifact. */
  async find(): Promise<string[]> {
    const { disk, workspace } = this.archive;
    await this.archive.settled();
    const entries = await disk.run("scan", { root: workspace, skip: SKIPPED, sinceMs: 0, maxEntries: MAX_ENTRIES });
    const isVisible = (path: string): boolean =>
      path.split("/").every((name) => isSearched(name) && !name.startsWith("."));
    const documents = entries.filter(
      ({ path, type, bytes }) => type === "file" && isDocument(path) && bytes <= MAX_BYTES && isVisible(path),
    );
    const choices = this.#choices();
    const found = Object.keys(choices).filter((path) => choices[path] && existsSync(resolve(workspace, path)));
    for (const { path } of documents) {
      if (!(path in choices) && this.#showsArtifact(path, await this.#read(path).catch(() => ""))) found.push(path);
    }
    return found.sort();
  }

  /** The choice also holds for the documents that it includes. */
  async choose(file: string, checked: boolean): Promise<void> {
    const paths = [...(await this.#withIncluded([file])).keys()];
    this.archive.store.settings.set(CHOICES, {
      ...this.#choices(),
      ...Object.fromEntries(paths.map((path) => [path, checked])),
    });
  }

  async check(files: string[]): Promise<DocumentNumber[]> {
    const documents = await this.#withIncluded(files);
    if (documents.size === 0) return [];
    const checker = await this.#checker();
    const rows: DocumentNumber[] = [];
    for (const [path, text] of documents) {
      let [line, from] = [1, 0];
      for (const number of await checker.check(text, markupOf(path))) {
        line += text.slice(from, (from = number.offset)).match(/\r\n?|\n/g)?.length ?? 0;
        rows.push({ path, line, ...toCheckedNumber(number), reason: number.reason });
      }
    }
    return rows;
  }

  /** By cell, the numbers that the checked documents quote, and those among the `published` files. */
  async quoted(published: string[]): Promise<Map<string, QuotedNumber[]>> {
    const choices = this.#choices();
    const others = published.filter((path) => isDocument(path) && choices[path] !== false && !this.#isArtifact(path));
    const documents = await this.#withIncluded(await this.find());
    for (const path of others) {
      const text = await this.#read(path).catch(() => "");
      if (text.length <= MAX_BYTES) documents.set(path, text);
    }
    const checker = documents.size > 0 ? await this.#checker() : undefined;
    const marks: MarkedNumber[] = [];
    for (const [path, text] of documents) marks.push(...((await checker?.check(text, markupOf(path))) ?? []));
    return quotedNumbers(this.archive.store, marks);
  }

  /** For a document as it stands in an editor. Null if it is not one of those that are checked. */
  async mark(file: string, text: string): Promise<MarkedNumber[] | null> {
    const path = labelOf(this.archive.workspace, file);
    if (!isDocument(path) || !(this.#choices()[path] ?? this.#showsArtifact(path, text))) return null;
    return (await this.#checker()).check(text, markupOf(path));
  }

  async #checker(): Promise<Checker> {
    const { store } = this.archive;
    return new Checker(await gatherEvidence(store, this.archive, store.cells.latestOfWorkspace(CELLS)));
  }

  /** By path, their texts. What a cell wrote, such as a table for LaTeX, has a record of its own and is left out. */
  async #withIncluded(files: string[]): Promise<Map<string, string>> {
    const { workspace } = this.archive;
    const paths = new Set(files.map((file) => labelOf(workspace, file)));
    const documents = new Map<string, string>();
    for (const path of paths) {
      const text = await this.#read(path);
      documents.set(path, text);
      for (const other of referencesOf(path, text).included) {
        if (isDocument(other) && existsSync(resolve(workspace, other)) && !this.#isArtifact(other)) paths.add(other);
      }
    }
    return documents;
  }

  #showsArtifact(path: string, text: string): boolean {
    const { shown, included } = referencesOf(path, text);
    return [...shown, ...included].some((other) => this.#isArtifact(other));
  }

  #isArtifact(path: string): boolean {
    return this.archive.versions.ofPath(path, { limit: 20 }).some(({ cellId }) => cellId !== null);
  }

  #choices(): Record<string, boolean> {
    return choicesSchema.parse(this.archive.store.settings.get(CHOICES));
  }

  async #read(path: string): Promise<string> {
    const refusal = (problem: string, remedy: string): AssayError =>
      new AssayError("usage.document", `${path} ${problem}.`, { remedy });
    if (!isDocument(path))
      throw refusal(
        "is not a Markdown, Quarto, R Markdown or LaTeX file",
        "Name a .md, .qmd, .Rmd, .tex or .Rnw file.",
      );
    const bytes = await readFile(resolve(this.archive.workspace, path)).catch((error: unknown) => {
      throw refusal(`cannot be read (${messageOf(error)})`, "Check the path.");
    });
    const text = decodeText(bytes);
    if (text === null) throw refusal("is not text", "Save it as UTF-8.");
    return text;
  }
}

function markupOf(path: string): Markup {
  return /\.(?:tex|rnw)$/i.test(path) ? "latex" : "markdown";
}
