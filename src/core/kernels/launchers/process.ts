import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { PassThrough } from "node:stream";
import { messageOf } from "../../../base/errors";
import type { KernelProcess, ProcessEnd } from "./launcher";
import { findWindowsProgram, isBatchFile, startBatchFile } from "./windows-programs";

export const DIAGNOSTIC_CHARACTERS = 4_000;
export const CLEAN_END = "exited with code 0";
/** How long the pipes may stay open after the exit, held by something that the process left behind. */
const LINGER_MS = 1_000;

/** Starts a launcher's program. One that cannot be started is a process that has ended, with the reason. */
export function startProcess(
  [program = "", ...args]: string[],
  options: { variables: Record<string, string>; cwd?: string; onDiagnostics?(text: string): void },
): KernelProcess {
  const diagnostics = {
    text: "",
    add(text: string): void {
      this.text = (this.text + text).slice(-DIAGNOSTIC_CHARACTERS);
      options.onDiagnostics?.(text);
    },
  };
  const file = process.platform === "win32" ? findWindowsProgram(program, options) : program;
  if (file === undefined) return neverStarted(`${program} was not found (ENOENT).`);
  if (process.platform === "win32" && isBatchFile(file)) return startBatchFile([file, ...args], options, diagnostics);

  const child = spawn(file, args, {
    cwd: options.cwd,
    env: options.variables,
    // Its own session: Ctrl-C in Assay's terminal does not reach it, and it has no terminal to prompt on.
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => diagnostics.add(text));
  const ended = new Promise<ProcessEnd>((resolve) => {
    child.on("error", (error) => {
      // Node blames the program for a missing folder.
      const noFolder = options.cwd !== undefined && !existsSync(options.cwd);
      resolve({ how: "could not be run", diagnostics: noFolder ? `${options.cwd} does not exist.` : messageOf(error) });
    });
    child.on("exit", () => setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], LINGER_MS).unref());
    child.on("close", (code, signal) => {
      resolve({
        how: signal ? `was killed by ${signal}` : `exited with code ${String(code)}`,
        diagnostics: diagnostics.text,
      });
    });
  });
  return { input: child.stdin, output: child.stdout, ended, kill: () => child.kill("SIGKILL") };
}

function neverStarted(diagnostics: string): KernelProcess {
  const ended = Promise.resolve({ how: "could not be run", diagnostics });
  return { input: new PassThrough().resume(), output: new PassThrough().end(), ended, kill: () => undefined };
}
