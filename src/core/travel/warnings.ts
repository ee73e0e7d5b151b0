// What to look at before a record is committed.
import { MASKED } from "../../base/mask";
import { isInside } from "../../base/paths";
import { counted, listed } from "../../base/text";
import type { ArtifactSummary } from "../../protocol/artifact";
import { RECORD_FOLDER } from "../../protocol/project-record";
import { runsIn, type RecordFiles } from "./format";
import { withoutResult } from "./withhold";

const MAX_LISTED = 5;
const SECRET_IN_CODE = [
  /\b\w*(?:passw(?:or)?d|passphrase|pwd|secret|token|api_?key|access_?key)\w*["']?\]?\s*(?:=|<-|:)\s*["'][^"'\s{]{6,}["']/i,
  /\b(?:sk-[\w-]{20,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|hf_\w{30,}|AKIA[A-Z\d]{16}|AIza[\w-]{35}|xox[abp]-[\w-]{10,})/,
  /\bBearer [\w.~+/-]{20,}|-----BEGIN [A-Z ]*PRIVATE KEY|[?&;](?:password|pwd|token|api_?key)=[^\s{&;"']{6,}/i,
];

export function secretsIn(files: RecordFiles): string[] {
  return [...files.cell].flatMap(([id, { code }]) =>
    code.flatMap((line, index) => {
      const where = `Line ${index + 1} of the code in ${RECORD_FOLDER}/cell-${id}.json`;
      if (MASKED.test(line))
        return `${where} held a secret. It is masked, so that cell may fail elsewhere. Have it read the value from .env.`;
      return SECRET_IN_CODE.some((pattern) => pattern.test(line))
        ? `${where} looks like a secret. Look at it before you commit.`
        : [];
    }),
  );
}

/** What will not work, or not hold, in a clone. */
export function gapsIn(files: RecordFiles, results: ArtifactSummary[]): string[] {
  const runs = [...runsIn(files).values()];
  const made = new Set(runs.flatMap(({ outputs }) => outputs.map(({ path, sha256 }) => path + sha256)));
  const reads = runs.flatMap(({ inputs }) => inputs).filter(({ kind }) => !kind);
  const pathsOf = (some: typeof reads): string[] => [...new Set(some.map(({ path }) => path))];
  const outside = pathsOf(reads.filter(({ path }) => !isInside(path)));
  const replaced = pathsOf(reads.filter((read) => read.replaced && !made.has(read.path + (read.sha256 ?? ""))));
  const stale = results.filter(({ state }) => state === "stale" || state === "edited").map(({ path }) => path);
  const asking = runs.filter(({ answers }) => answers.some(({ withheld }) => withheld)).length;
  const answered = runs.filter(({ answers }) =>
    answers.some((answer) => withoutResult(answer).withheld && !answer.withheld),
  ).length;
  const withContext = runs.filter(({ trace }) => trace.context).length;
  return [
    stale.length > 0 && `Not up to date, here or in a clone: ${listed(stale, MAX_LISTED)}.`,
    outside.length > 0 &&
      `The record names files outside the project, which a clone lacks: ${listed(outside, MAX_LISTED)}.`,
    replaced.length > 0 &&
      `A cell replaced ${listed(replaced, MAX_LISTED)} after reading it. A clone needs the original from an earlier commit.`,
    asking > 0 &&
      `${counted(asking, "cell")} got answers from a model, a child or a tool. They are left out, since they may be data, ` +
        "and a clone cannot rebuild what rests on them. --with-answers (`answers` in the SDK) adds them.",
    answered > 0 &&
      `It holds what a model, a child or a tool answered to ${counted(answered, "cell")}, which may be data.`,
    withContext > 0 && `${counted(withContext, "cell")} used \`context\`, which is left out and which a clone lacks.`,
  ].filter((warning) => warning !== false);
}
