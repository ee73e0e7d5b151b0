import { execFileSync } from "node:child_process";
import { WINE } from "./needs";
import { eventually } from "./waiting";

export function isRunning(pid: number | string) {
  try {
    process.kill(Number(pid), 0);
    if (process.platform === "win32") return true;
    // A zombie has ended, whether or not the machine's init process ever collects it.
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).startsWith("Z");
  } catch {
    return false;
  }
}

/** Another process's descendants give no event when they end. */
export async function untilEnded(...pids: number[]) {
  await eventually(() => !pids.some(isRunning), `the end of the processes ${pids.join(", ")}`);
}

/** Python for the id of its parent. `os.getppid` of Python 3.12 calls what Wine lacks, so there it asks more directly. */
export const PARENT_PID = WINE
  ? "(c := __import__('ctypes'), i := (c.c_size_t * 6)(), c.windll.ntdll.NtQueryInformationProcess(c.c_void_p(-1), 0, i, 48, None), i[5])[-1]"
  : "os.getppid()";

/** Starts a subprocess and a daemon that has left the kernel's session, and prints all four processes of the tree. */
export const START_TREE = `
import os, subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleep)
detach = f"import subprocess as s; print(s.Popen({sleep!r}, start_new_session=sys.platform == 'linux', stdout=s.DEVNULL).pid)"
daemon = int(subprocess.check_output([sys.executable, "-c", "import sys;" + detach]))
parent = ${PARENT_PID}
os.write(1, f"{parent} {os.getpid()} {child.pid} {daemon}\\n".encode())
`;

export function pidsIn(text: string) {
  return text.trim().split(" ").map(Number);
}
