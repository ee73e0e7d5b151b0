// Runs what activates a conda or pixi prefix, and reads the variables that it leaves.
import { z } from "zod";
import { findProgram, firstWhere, isProgram } from "./disk";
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
  if (machine.platform === "win32") return captureBatchFiles(scripts, machine, options);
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

async function captureBatchFiles(scripts: string[], machine: Machine, options: ProgramOptions): Promise<Captured> {
  // The paths travel in variables, where cmd leaves their "&" and "%" alone.
  const paths = Object.fromEntries(scripts.map((script, index) => [`ASSAY_SCRIPT_${index}`, `"${script}"`]));
  const calls = scripts.map((_, index) => `(call %ASSAY_SCRIPT_${index}% >nul || echo =failed ${index})`);
  const command = [
    machine.variables.COMSPEC ?? "cmd.exe",
    "/d",
    "/c",
    ["chcp 65001 >nul", ...calls, "set"].join(" & "),
  ];
  const variables = { ...options.variables, ...paths };
  const { stdout, failure } = await runProgram(command, { ...options, variables, timeoutMs: TIMEOUT_MS });
  if (failure) return failed(`${scripts.join(", ")} did not run to the end (${failure}).`);
  const lines = stdout.split(/\r?\n/);
  return {
    before: { ...options.inherited, ...variables },
    after: normalizeNames(parseAssignments(lines), "win32"),
    failures: scripts.filter((_, index) => lines.includes(`=failed ${index}`)).map((script) => `${script} failed.`),
  };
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
