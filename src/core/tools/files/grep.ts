import { stat } from "node:fs/promises";
import { z } from "zod";
import { UNDECODED } from "../../../base/encoding";
import { codeOf } from "../../../base/errors";
import { counted, listed, showName } from "../../../base/text";
import { defineTool, type Tool, type ToolResult } from "../tool";
import { encodingArgument, GIVE_ENCODING, pathArgument } from "./arguments";
import { Confinement, type FileScope, type ResolvedPath } from "./confinement";
import { Matcher, searchPattern } from "./matcher";
import { splitLines, withFile } from "./open-file";
import { withExplainedErrors } from "./system-errors";
import { Walk } from "./walk";

const MAX_MATCHES = 100;
const MAX_MATCHES_PER_FILE = 20;
const MAX_LINE_CHARS = 1_000_000;
const EXCERPT_CHARS = 200;
const TIMEOUT_MS = 20_000;

export function grepTool(scope: FileScope): Tool {
  return defineTool({
    name: "grep",
    description: "Finds the lines of text files that match a regular expression. To count or filter data, use a cell.",
    effect: "read",
    arguments: {
      pattern: z.string().min(1).max(2000).describe("A JavaScript regular expression, matched against each line."),
      path: pathArgument.default(".").describe("A file or folder, relative to the workspace."),
      glob: z.string().max(200).optional().describe("Only files with such a name, as in *.csv."),
      ignore_case: z.boolean().default(false),
      literal: z.boolean().default(false).describe("Take the pattern as plain text."),
      encoding: encodingArgument,
    },
    async prepare(args) {
      const pattern = searchPattern(args.pattern, { literal: args.literal, ignoreCase: args.ignore_case });
      const glob = args.glob ? (await import("./glob")).globPattern(args.glob) : undefined;
      return {
        run: (signal) =>
          withExplainedErrors(args.path, async () => {
            const confinement = await Confinement.of(scope);
            const start = await confinement.resolve(args.path, "read");
            return new Search(pattern, glob, args.encoding, signal).run(confinement, start);
          }),
      };
    },
  });
}

class Search {
  readonly #matcher = new Matcher();
  readonly #timeout = AbortSignal.timeout(TIMEOUT_MS);
  readonly #matches: string[] = [];
  readonly #notes = new Set<string>();
  readonly #misread = new Set<string>();
  readonly #skipped = new Map<string, number>();
  readonly #signal: AbortSignal;

  constructor(
    private readonly pattern: RegExp,
    private readonly glob: RegExp | undefined,
    private readonly encoding: string | undefined,
    private readonly cancelled: AbortSignal,
  ) {
    this.#signal = AbortSignal.any([cancelled, this.#timeout]);
  }

  async run(confinement: Confinement, start: ResolvedPath): Promise<ToolResult> {
    try {
      if ((await stat(start.real)).isDirectory()) await this.#searchFolder(confinement, start);
      else await this.#searchFile(start, MAX_MATCHES);
    } catch (error) {
      this.cancelled.throwIfAborted();
      if (!this.#timeout.aborted) throw error;
      this.#notes.add(`Stopped after ${TIMEOUT_MS / 1000} s, before the end. Narrow the path or the glob.`);
    } finally {
      await this.#matcher.close();
    }
    const skipped = [...this.#skipped].map(([reason, count]) => `${count} ${reason}`).join(", ");
    if (skipped) this.#notes.add(`Not searched: ${skipped}.`);
    if (this.#misread.size > 0) {
      this.#notes.add(
        `Some bytes of ${listed([...this.#misread], 5)} did not decode, and could not match. ${GIVE_ENCODING}`,
      );
    }
    const lines = this.#matches.length > 0 ? this.#matches : ["No matches."];
    return {
      text: [...lines, ...[...this.#notes].map((note) => `[${note}]`)].join("\n"),
      detail: `${counted(this.#matches.length, "match", "matches")} in ${showName(start.shown)}`,
    };
  }

  async #searchFolder(confinement: Confinement, start: ResolvedPath): Promise<void> {
    const walk = new Walk(confinement, { maxDepth: 32, maxEntries: 50_000, hidden: true });
    for await (const entry of walk.entries(start, this.#signal)) {
      if (entry.kind === "outside") this.#skip("linked from outside the workspace");
      if (entry.kind === "hidden") this.#skip("that may hold keys");
      if (entry.kind !== "file") continue;
      if (this.glob && (await this.#matcher.match(this.glob, [entry.shown], this.#signal)).length === 0) continue;
      const room = MAX_MATCHES - this.#matches.length;
      if (room === 0) {
        this.#notes.add(`Stopped at ${MAX_MATCHES} matches. Narrow the pattern, the path or the glob.`);
        return;
      }
      try {
        await this.#searchFile(entry, Math.min(room, MAX_MATCHES_PER_FILE));
      } catch (error) {
        if (this.#signal.aborted || ["tool.slow-pattern", "tool.arguments"].includes(codeOf(error) ?? "")) throw error;
        this.#skip(codeOf(error) === "tool.secret" ? "that may hold keys" : "unreadable");
      }
    }
    if (!walk.complete) this.#notes.add("Some folders were too large, or could not be read. Narrow the path.");
  }

  #searchFile(place: ResolvedPath, room: number): Promise<void> {
    const name = showName(place.shown);
    return withFile(place, this.encoding, async (file) => {
      if (file.headText === null) return this.#skip("binary");
      let linesBefore = 0;
      for await (const lines of splitLines(file.text(this.#signal), MAX_LINE_CHARS)) {
        if (lines.some(({ length }) => length > MAX_LINE_CHARS))
          this.#notes.add("Very long lines were searched only in part.");
        const texts = lines.map(({ text }) => text);
        if (texts.some((text) => text.includes(UNDECODED))) this.#misread.add(name);
        for (const { index, column } of await this.#matcher.match(this.pattern, texts, this.#signal)) {
          if (room-- === 0) {
            this.#notes.add(`${name} has more matches.`);
            return;
          }
          this.#matches.push(`${name}:${linesBefore + index + 1}: ${excerpt(texts[index] ?? "", column)}`);
        }
        linesBefore += lines.length;
      }
    });
  }

  #skip(reason: string): void {
    this.#skipped.set(reason, (this.#skipped.get(reason) ?? 0) + 1);
  }
}

function excerpt(line: string, column: number): string {
  const start = line.length <= EXCERPT_CHARS ? 0 : Math.max(0, column - EXCERPT_CHARS / 4);
  const end = start + EXCERPT_CHARS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
