import { runProgram } from "../../environments/program";

const TIMEOUT_MS = 30_000;

/** What a launcher's tool prints for a short command; null if it fails. Clean-up uses it, so it takes no signal. */
export async function query(command: string[], variables: Record<string, string>, cwd: string): Promise<string | null> {
  const { stdout, failure } = await runProgram(command, { cwd, inherited: variables, timeoutMs: TIMEOUT_MS });
  return failure === null ? stdout.trim() : null;
}
