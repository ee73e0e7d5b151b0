// On Windows many launchers' tools are batch files, as npm and the cloud vendors install them. Only cmd.exe runs those.
import { lstatSync } from "node:fs";
import { extname, isAbsolute, join, resolve } from "node:path";
import { PassThrough } from "node:stream";
import { messageOf } from "../../../base/errors";
import { splitList } from "../../environments/machine";
import type { KernelProcess } from "./launcher";

const ENDINGS = [".com", ".exe", ".bat", ".cmd"];

interface Options {
  variables: Record<string, string>;
  cwd?: string;
}

/** The file that a name stands for. Windows would look in the working folder first, where a cell can write. */
export function findWindowsProgram(program: string, { variables, cwd = "." }: Options): string | undefined {
  const folders = splitList(variables.PATH ?? process.env.PATH, "win32").filter((folder) => isAbsolute(folder));
  const places = /[\\/]/.test(program) ? [resolve(cwd, program)] : folders.map((folder) => join(folder, program));
  const endings = ENDINGS.includes(extname(program).toLowerCase()) ? [""] : ENDINGS;
  return places.flatMap((place) => endings.map((ending) => place + ending)).find(isFileOrAlias);
}

function isFileOrAlias(path: string): boolean {
  try {
    return !lstatSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function isBatchFile(path: string): boolean {
  return /\.(bat|cmd)$/i.test(path);
}

/** execa quotes the arguments so that cmd.exe leaves them as text, and refuses a line break, which it cannot quote. */
export function startBatchFile(
  [file = "", ...args]: string[],
  { variables, cwd }: Options,
  diagnostics: { add(text: string): void; readonly text: string },
): KernelProcess {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const killed = new AbortController();

  async function run(): Promise<number | undefined> {
    const { execa } = await import("execa");
    const running = execa(file, args, {
      cwd,
      env: variables,
      extendEnv: false,
      buffer: false,
      reject: false,
      cancelSignal: killed.signal,
      killDescendants: true,
    });
    input.pipe(running.stdin);
    running.stdout.pipe(output, { end: false });
    running.stderr.setEncoding("utf8").on("data", (text: string) => diagnostics.add(text));
    const { exitCode, isCanceled, shortMessage } = await running;
    if (exitCode === undefined && !isCanceled) throw new Error(shortMessage);
    return exitCode;
  }

  const ended = run()
    .then(
      (code) => ({
        how: code === undefined ? "was killed" : `exited with code ${code}`,
        diagnostics: diagnostics.text,
      }),
      (error: unknown) => ({ how: "could not be run", diagnostics: messageOf(error) }),
    )
    .finally(() => output.end());
  return { input, output, ended, kill: () => killed.abort() };
}
