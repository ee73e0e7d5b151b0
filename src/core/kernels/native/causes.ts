import type { ProcessEnd } from "../launchers/launcher";
import type { WorkerExit } from "./messages";

/** By the numbers that Linux and macOS share. The kernel's system need not be Assay's. */
const SIGNALS: Record<number, string> = {
  1: "SIGHUP",
  2: "SIGINT",
  4: "an illegal instruction (SIGILL) in native code",
  6: "an abort (SIGABRT) in native code",
  8: "an arithmetic fault (SIGFPE) in native code",
  9: "SIGKILL, which most often means that it ran out of memory",
  11: "a segmentation fault (SIGSEGV) in native code",
  15: "SIGTERM",
  24: "its limit on CPU time (SIGXCPU)",
};

/** Windows reports a crash as an exit code. */
const WINDOWS_FAULTS: Record<number, string> = {
  0xc0000005: "an access violation in native code",
  0xc0000017: "a lack of memory",
  0xc00000fd: "a stack overflow",
  0xc0000409: "an abort in native code",
};

/** Why a kernel ended unasked: by the supervisor's report, or without one, by how the launcher's process ended. */
export function describeExit(exit: WorkerExit | undefined, { how, diagnostics }: ProcessEnd): string {
  if (exit?.signal !== undefined) return `The kernel was killed by ${SIGNALS[exit.signal] ?? `signal ${exit.signal}`}.`;
  if (exit?.code !== undefined) {
    const fault = WINDOWS_FAULTS[exit.code];
    return fault ? `The kernel was killed by ${fault}.` : `The kernel exited with code ${exit.code}.`;
  }
  return `The connection to the kernel was lost: its process ${how}. ${diagnostics.trim()}`.trimEnd();
}
