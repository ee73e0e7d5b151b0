// Runs the files of `corpus/`, Python or R, on the built SDK. Their labels are model-labelled.
//
// A file is one session, in a workspace whose `data/` has the tables of tables.py and tables.R. A cell begins with
//   # %% sound: what it does            no finding is expected
//   # %% join-unmatched: what it does   a seeded fault, which a finding of that kind must report
//   # %% setup                          it is run and not counted
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, globSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { openAssay } from "../support/assay";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";

const CORPUS = join(import.meta.dirname, "corpus");
const HEADING = /^# %% ([a-z-]+)(?:: (.*))?\r?\n/m;
const KINDS = ["join-multiplied", "join-unmatched", "rows-dropped", "values-coerced", "misread", "sentinel"];

/** A cell whose value is the list of the errors that the Python worker's watching kept to itself. */
export const FAULTS = "__import__('sys').modules['assay_worker.watching'].faults";
/** The same for R, where none gives `NULL`. */
export const R_FAULTS = 'get("watched", environment(as.list(.AutoloadEnv$.assay_hooks)[[1]]))$faults';
export const FILES = readdirSync(CORPUS).filter((name) => /\.(py|R)$/.test(name));

export interface Outcome {
  file: string;
  /** `sound`, `setup`, or the kind of the seeded fault. */
  label: string;
  title: string;
  findings: { kind: string; message: string }[];
  /** All that the cell printed and showed. */
  output: string;
}

export function cellsOf(file: string) {
  const [, ...parts] = readFileSync(join(CORPUS, file), "utf8").split(HEADING);
  return Array.from({ length: parts.length / 3 }, (_, n) => {
    const [label = "", title = "", code = ""] = parts.slice(n * 3, n * 3 + 3);
    if (!["sound", "setup", ...KINDS].includes(label)) throw new Error(`${file} has the unknown label "${label}".`);
    return { label, title, code: code.trim() };
  });
}

/** `files` has the hash of each file in the workspace afterwards. ASSAY_CORPUS_ENV names another environment. */
export async function runFile(file: string, { watching = true } = {}) {
  const workspace = temporaryFolder();
  cpSync(tables(), join(workspace, "data"), { recursive: true });
  const env = process.env.ASSAY_CORPUS_ENV ?? SCIENCE_PYTHON;
  const { assay } = await openAssay({ workspace, env, config: watching ? {} : { findings: { enabled: false } } });
  const outcomes: Outcome[] = [];
  for (const { label, title, code } of cellsOf(file)) {
    const result = await assay.execute(code, { language: file.endsWith(".R") ? "r" : "python" });
    if (result.status !== "ok") throw new Error(`${file}, "${title}": ${result.error?.traceback ?? result.status}`);
    const { findings } = result;
    // A warning names its cell, whose id is new in each run.
    const output = JSON.stringify([result.stdout, result.stderr, result.value]).replace(/<cell [\w-]+>/g, "<cell>");
    outcomes.push({ file, label, title, findings, output });
  }
  if (file.endsWith(".py")) {
    const { value } = await assay.execute(FAULTS);
    if (value !== "[]") throw new Error(`The watching of ${file} had faults of its own: ${value}`);
  } else if (watching) {
    const { stdout, status } = await assay.execute(`cat(${R_FAULTS})`, { language: "r" });
    if (stdout || status !== "ok") throw new Error(`The watching of ${file} had faults of its own: ${stdout}`);
  }
  await assay.close();
  return { outcomes, files: hashes(workspace) };
}

export function score(outcomes: Outcome[]) {
  const sound = outcomes.filter(({ label }) => label === "sound");
  const faults = outcomes.filter(({ label }) => KINDS.includes(label));
  const alarms = sound.filter(({ findings }) => findings.length > 0);
  const missed = faults.filter(({ label, findings }) => !findings.some(({ kind }) => kind === label));
  const report = [
    `${faults.length - missed.length} of ${faults.length} seeded faults were found.`,
    ...missed.map(({ file, label, title }) => `  missed in ${file}, ${label}: ${title}`),
    `${alarms.length} of ${sound.length} sound cells had a finding.`,
    ...alarms.flatMap(({ file, title, findings }) => findings.map(({ message }) => `  ${file}, ${title}: ${message}`)),
  ].join("\n");
  return { sound: sound.length, faults: faults.length, alarms: alarms.length, missed: missed.length, report };
}

let tablesFolder: string | undefined;

function tables() {
  if (tablesFolder) return tablesFolder;
  const folder = temporaryFolder();
  execFileSync(SCIENCE_PYTHON, [join(import.meta.dirname, "tables.py"), folder]);
  execFileSync(join(dirname(SCIENCE_PYTHON), "Rscript"), [join(import.meta.dirname, "tables.R"), folder]);
  return (tablesFolder = folder);
}

/** Without workbooks, which hold the time at which they were saved. */
function hashes(workspace: string) {
  const paths = globSync("**/*", { cwd: workspace, exclude: ["**/__pycache__", "**/*.xlsx"] });
  return Object.fromEntries(
    paths
      .filter((path) => statSync(join(workspace, path)).isFile())
      .map((path) => [
        path,
        createHash("sha256")
          .update(readFileSync(join(workspace, path)))
          .digest("hex"),
      ]),
  );
}
