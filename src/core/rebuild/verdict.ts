import { listed } from "../../base/text";
import type { Difference, Reproduction } from "../../protocol/reproduction";
import type { Archive } from "../provenance/archive/archive";
import { compareContents } from "../provenance/differences/contents";
import { isSameLog } from "../provenance/differences/databases";
import { compareEnvironments } from "../provenance/differences/environments";
import { sliceOf } from "../provenance/recipe/recipe";
import { likelyCauseOf, notesOnChance } from "./likely-cause";
import type { Outcome } from "./replay";
import type { Stage } from "./stage";
import type { Subject } from "./subject";

const MAX_LISTED = 3;

export type Judgement = Omit<Reproduction, "scope">;

/** Compares what one replay made with the recorded version. */
export async function judge(archive: Archive, subject: Subject, outcome: Outcome, stage: Stage): Promise<Judgement> {
  const { recipe, contents } = subject;
  const { path, sha256, kind } = recipe.target;
  const { cells, failure, made } = outcome;
  const { product = null, environment } = made.get(path) ?? {};
  const slice = sliceOf(recipe);
  const imported = slice.cells.map(({ code }) => code);
  const causes = [
    ...stage.changedInputs.values(),
    ...(environment ? compareEnvironments(recipe.environment, environment, imported) : []),
  ];
  const base = { cells, error: null, warnings: [], recordedFile: null, replayedFile: null };
  const sameFile = product?.sha256 === sha256;
  if (sameFile && (await isSameLog(subject.log ?? null, product.log))) {
    if (stage.lacking.length > 0) {
      const error =
        `The replay gave the same bytes, but without ${listed(stage.lacking, MAX_LISTED)}, which changed since the cells ran ` +
        "and could not be copied. Whether today's workspace gives them is unknown. Move large files that the cells do not read out of it.";
      return { ...base, verdict: "failed", differences: causes, error };
    }
    const warnings = [
      ...causes.map(({ detail }) => detail),
      ...(failure === null ? [] : [failure]),
      ...notesOnChance(slice),
    ];
    return { ...base, verdict: "identical", differences: [], warnings };
  }
  const files = { recordedFile: await contents(sha256), replayedFile: product?.file ?? null };
  const failed = (error: string, ...more: Difference[]): Judgement => ({
    ...base,
    ...files,
    verdict: "failed",
    differences: [...causes, ...more],
    error,
  });
  if (failure !== null) return failed(failure);
  if (!product) {
    const detail = `The replay ran without an error, and did not ${kind === "file" ? "write" : "show"} ${path}.`;
    return failed(detail, { kind: "missing", path, detail });
  }
  if (sameFile && subject.log === undefined) {
    return failed(
      `The rows of ${path} are in its log, which the record lacks. Close the connection, and export it again.`,
    );
  }
  const result: Difference = sameFile
    ? { kind: "bytes", path, detail: `The write-ahead log of ${path}, which holds its latest rows, differs.` }
    : await compareContents(path, { sha256, file: files.recordedFile }, product, archive);
  const explained = causes.length > 0 || result.kind === "timestamp" || stage.keepsEdits;
  const warnings = [...(explained ? [] : [likelyCauseOf(slice)]), ...notesOnChance(slice)];
  return { ...base, ...files, verdict: "different", differences: [...causes, result], warnings };
}

/** However the replay went, a file that is not the recorded one is not what it rebuilt. */
export async function withFileOnDisk(archive: Archive, subject: Subject, result: Reproduction): Promise<Reproduction> {
  const { path, sha256, kind } = subject.recipe.target;
  if (subject.past || kind !== "file") return result;
  const [file] = await archive.hash([path]);
  // A file that is too large to be hashed as an input still has a hash as a result.
  const now = file && (file.sha256 ?? (await archive.keep([path]))[0]?.sha256);
  if (now === sha256 || (!file && subject.mayBeAbsent)) return result;
  const { version } = subject.recipe.target;
  const lines = [
    `The file on disk is not the recorded one: ${path} has been ${now ? "edited" : "deleted"} since version ${version}.`,
    ...(result.verdict === "identical" ? ["The replay gave the recorded bytes."] : []),
  ];
  const differences = [{ kind: "edited", path, detail: lines.join(" ") } as const, ...result.differences];
  return { ...result, differences, verdict: result.verdict === "identical" ? "different" : result.verdict };
}
