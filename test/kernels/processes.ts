import { execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";

export function isRunning(pid: number) {
  try {
    process.kill(pid, 0);
    if (process.platform === "win32") return true;
    // A zombie has ended, whether or not the machine's init process ever collects it.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** Another process's descendants give no event when they end. Mocha's timeout is the failure. */
export async function untilEnded(...pids: number[]) {
  while (pids.some(isRunning)) await setTimeout(20, undefined, { ref: false });
}

/** Starts a subprocess and a daemon that has left the kernel's session, and prints all four processes of the tree. */
export const START_TREE = `
import os, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleep)
detach = f"import subprocess as s; print(s.Popen({sleep!r}, start_new_session=sys.platform == 'linux', stdout=s.DEVNULL).pid)"
daemon = int(subprocess.check_output([sys.executable, "-c", "import sys;" + detach]))
os.write(1, f"{os.getppid()} {os.getpid()} {child.pid} {daemon}\\n".encode())
`;

export function pidsIn(text: string) {
  return text.trim().split(" ").map(Number);
}
