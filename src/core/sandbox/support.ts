// Which sandbox this machine has. It is tried and not just looked for: a system may forbid user namespaces.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { AssayError, messageOf } from "../../base/errors";
import { contains } from "../../base/paths";
import { firstWhere, isProgram, searchPath } from "../environments/disk";
import { thisMachine, type Machine } from "../environments/machine";
import { bubblewrap } from "./bubblewrap";
import type { Mechanism } from "./policy";
import { SANDBOX_EXEC, seatbelt } from "./seatbelt";

const TRIAL_TIMEOUT_MS = 20_000;
const OTHER_MODES = 'choose the approval mode "ask" or "auto".';

/** Only success is remembered, so that installing bubblewrap takes effect at once. */
const working = new Set<string>();

export function sandboxAvailable(workspace: string): Promise<boolean> {
  return requireMechanism(workspace).then(
    () => true,
    () => false,
  );
}

export async function requireMechanism(workspace: string, machine: Machine = thisMachine()): Promise<Mechanism> {
  if (machine.platform === "linux") return bubblewrap(await requireBubblewrap(workspace, machine));
  if (machine.platform !== "darwin") {
    throw unavailable("Assay has one only on Linux and macOS.", `Work in WSL, or ${OTHER_MODES}`);
  }
  const remedy = `Start Assay outside any other sandbox, or ${OTHER_MODES}`;
  await attempt(SANDBOX_EXEC, ["-p", "(version 1)(allow default)", "/usr/bin/true"], remedy);
  return seatbelt;
}

/** The path of a `bwrap` that works, and that no cell can have put there. */
export async function requireBubblewrap(workspace: string, machine: Machine = thisMachine()): Promise<string> {
  const program = await firstWhere(
    searchPath(machine)
      .filter((folder) => !contains(workspace, folder))
      .map((folder) => join(folder, "bwrap")),
    isProgram,
  );
  if (!program) throw unavailable("bwrap is not on PATH.", `Install bubblewrap, or ${OTHER_MODES}`);
  const trial = ["--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "/bin/sh", "-c", ":"];
  await attempt(program, trial, `Allow it to use unprivileged user namespaces, or ${OTHER_MODES}`);
  return program;
}

async function attempt(program: string, args: string[], remedy: string): Promise<void> {
  if (working.has(program)) return;
  try {
    await promisify(execFile)(program, args, { timeout: TRIAL_TIMEOUT_MS });
    working.add(program);
  } catch (error) {
    throw unavailable(`${program} does not work (${messageOf(error).trim().split("\n").at(-1) ?? ""}).`, remedy);
  }
}

function unavailable(cause: string, remedy: string): AssayError {
  return new AssayError("sandbox.unavailable", `No sandbox can be set up here, so nothing was run. ${cause}`, {
    remedy,
  });
}
