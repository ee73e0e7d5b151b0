// What all launchers have in common whose far side has neither Assay's files nor the workspace.
import { BOOTSTRAP } from "./bootstrap";
import type { KernelProcess, Launch, LaunchRequest } from "./launcher";

const HEARTBEAT_TIMEOUT_MS = 30_000;

export interface FarSide {
  python: string;
  cwd?: string;
  setup?: string;
}

/**
 * Runs its first argument, then becomes the rest. The first is kept away from the standard input and output, which are
 * the kernel's, and from the arguments, which a sourced script such as conda's `activate` would take for its own.
 */
const AFTER_SETUP = [
  'assay_words=("$@")',
  "set --",
  'eval "${assay_words[0]}" </dev/null >&2 || { echo "The setup line failed with status $?." >&2; exit 1; }',
  'exec "${assay_words[@]:1}"',
].join("; ");

export function bootstrapCommand({ python, setup }: FarSide): string[] {
  const command = [python, "-c", BOOTSTRAP];
  if (setup === undefined) return command;
  return ["bash", "-lc", AFTER_SETUP, "bash", setup, ...command];
}

export function remoteLaunch(process: KernelProcess, { cwd }: FarSide, request: LaunchRequest, remedy: string): Launch {
  const variables = request.python.forwarded;
  const heartbeatTimeoutMs = HEARTBEAT_TIMEOUT_MS;
  return { process, bootstrap: true, sharesFiles: false, cwd, variables, heartbeatTimeoutMs, remedy };
}
