import { startProcess } from "./process";

/** Nobody reads its output by then, and a login script that printed to a broken pipe would die before the command. */
const AT_END_OF_INPUT = 'read -r line || exec "$@" >/dev/null 2>&1';

/**
 * Has `command` run if Assay ends, however that happens, before the returned function is called. A shell waits for its
 * input to close, so this does nothing on Windows.
 */
export function whenOrphaned(command: string[], variables: Record<string, string>): () => void {
  const waiting = startProcess(["/bin/sh", "-c", AT_END_OF_INPUT, "sh", ...command], { variables });
  return () => waiting.kill();
}
