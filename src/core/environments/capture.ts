// Runs what activates a conda or pixi prefix, and reads the variables that it leaves.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { bytesOf, findProgram, firstWhere, isProgram } from "./disk";
import { type Machine, normalizeNames, type Variables } from "./machine";
import type { PixiProject } from "./pixi";
import { type ProgramOptions, runProgram } from "./program";

const TIMEOUT_MS = 60_000;

export interface Captured {
  before: Variables;
  after: Variables;
  failures: string[];
}

// Prints three sections of NUL-terminated fields, each closed by a lone "=": the variables before, the failures, and
// the variables after. The trap covers a script that calls `exit`. Scripts write to a file and not to our pipes,
// which a daemon that they start would hold open.
//
// r-base's script runs `R CMD javareconf`, which sets no variable, takes over a second, and serves only rJava.
const SOURCE_SCRIPTS = String.raw`
exec 9>&1
__assay_log=$(mktemp) || __assay_log=/dev/null
__assay_variables() { /usr/bin/env -0 >&9; printf '=\0' >&9; }
__assay_failed() { printf '%s ended with status %s. %s\0' "$__assay_script" "$1" "$(tail -c 500 "$__assay_log")" >&9; }
__assay_source() { . "$__assay_script"; }
__assay_finish() {
  [ -z "$__assay_script" ] || __assay_failed "$1"
  printf '=\0' >&9
  __assay_variables
  [ ! -f "$__assay_log" ] || rm -f "$__assay_log"
}
[ -d "$CONDA_PREFIX/lib/R/library/rJava" ] || R() { [ "$*" = "CMD javareconf" ] || command R "$@"; }
__assay_variables
trap '__assay_finish $?' EXIT
for __assay_script; do
  __assay_source >/dev/null 2>"$__assay_log" 9>&- || __assay_failed $?
  set +eu
done
__assay_script=
`;

export async function captureScripts(scripts: string[], machine: Machine, options: ProgramOptions): Promise<Captured> {
  if (machine.platform === "win32") return captureBatchFiles(scripts, options);
  // Packages write these scripts for bash, whatever their names say.
  const shell = (await firstWhere(["/bin/bash"], isProgram)) ?? (await findProgram("bash", machine)) ?? "/bin/sh";
  const { stdout, failure } = await runProgram([shell, "-c", SOURCE_SCRIPTS, "activate", ...scripts], {
    ...options,
    timeoutMs: TIMEOUT_MS,
  });
  const [before, failures, after, rest] = `\0${stdout}`
    .split(/(?<=\0)=\0/)
    .map((section) => section.split("\0").filter(Boolean));
  if (!before || !failures || !after || !rest)
    return failed(`${scripts.join(", ")} did not run to the end (${failure ?? "exit status 0"}).`);
  return {
    before: parseAssignments(before),
    after: parseAssignments(after),
    failures: failures.map((text) => text.trim()),
  };
}

/** A batch file of ours calls the scripts, and leaves what it saw beside itself. */
async function captureBatchFiles(scripts: string[], options: ProgramOptions): Promise<Captured> {
  const folder = await mkdtemp(join(tmpdir(), "assay-activate-"));
  const shell = options.inherited.COMSPEC ?? join(process.env.SYSTEMROOT ?? "C:\\Windows", "System32", "cmd.exe");
  // The paths travel in variables, which have no encoding to get wrong.
  const paths = Object.fromEntries(scripts.map((script, index) => [`ASSAY_SCRIPT_${index}`, script]));
  const own = { ...paths, ASSAY_SHELL: shell, ASSAY_WORKSPACE: options.cwd, ASSAY_RESULTS: folder };
  const read = async (name: string, encoding: BufferEncoding): Promise<string[] | undefined> =>
    (await bytesOf(join(folder, name)))?.toString(encoding).split("\r\n");
  try {
    await writeFile(join(folder, "activate.bat"), callingBatchFile(Object.keys(paths)));
    const { failure } = await runProgram([shell, "/d", "/c", ".\\activate.bat"], {
      ...options,
      cwd: folder,
      variables: { ...options.variables, ...own },
      timeoutMs: TIMEOUT_MS,
    });
    const [before, after] = [await read("before", "utf16le"), await read("after", "utf16le")];
    if (!before || !after)
      return failed(`${scripts.join(", ")} did not run to the end (${failure ?? "exit status 0"}).`);
    const failures = (await read("failed", "ascii")) ?? [];
    return {
      before: normalizeNames(parseAssignments(before), "win32"),
      after: normalizeNames(parseAssignments(after), "win32"),
      failures: failures.flatMap((name) => (paths[name] ? `${paths[name]} failed.` : [])),
    };
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

/** Scripts are read as UTF-8, as conda has them read. With /u, `set` writes UTF-16 whatever they do to the code page. */
function callingBatchFile(scriptVariables: string[]): string {
  const saveVariables = (file: string): string => `"%ASSAY_SHELL%" /d /u /c set >"%ASSAY_RESULTS%\\${file}"`;
  const calls = scriptVariables.flatMap((name) => [
    "ver >nul", // Clears the error level.
    `call "%${name}%" >nul 2>nul`,
    `if errorlevel 1 >>"%ASSAY_RESULTS%\\failed" echo ${name}`,
  ]);
  const start = ["@echo off", "chcp 65001 >nul", 'cd /d "%ASSAY_WORKSPACE%" 2>nul'];
  return [...start, saveVariables("before"), ...calls, saveVariables("after"), "exit 0", ""].join("\r\n");
}

const shellHookSchema = z.object({ environment_variables: z.record(z.string(), z.string()) });

export async function capturePixi(
  pixi: string,
  project: PixiProject,
  machine: Machine,
  options: ProgramOptions,
): Promise<Captured> {
  const where = [`--manifest-path=${project.manifest}`, `--environment=${project.environment}`];
  const command = [pixi, "shell-hook", "--json", "--frozen", "--no-install", ...where];
  const { stdout, failure } = await runProgram(command, { ...options, timeoutMs: TIMEOUT_MS });
  if (failure) return failed(`pixi shell-hook failed (${failure}).`);
  try {
    const before = { ...options.inherited, ...options.variables };
    const set = normalizeNames(shellHookSchema.parse(JSON.parse(stdout)).environment_variables, machine.platform);
    return { before, after: { ...before, ...set }, failures: [] };
  } catch {
    return failed("pixi shell-hook printed no list of variables.");
  }
}

function failed(failure: string): Captured {
  return { before: {}, after: {}, failures: [failure] };
}

function parseAssignments(fields: string[]): Variables {
  const assignments = fields.filter((field) => field.indexOf("=") > 0);
  return Object.fromEntries(
    assignments.map((field) => [field.slice(0, field.indexOf("=")), field.slice(field.indexOf("=") + 1)]),
  );
}
