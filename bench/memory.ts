import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** On Linux the proportional set size, which counts a shared page once in all; on macOS the resident size. */
export function memoryMb(pids: number[]): number {
  const kilobytes = (pid: number) =>
    process.platform === "linux"
      ? /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]
      : execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return pids.reduce((sum, pid) => sum + Number(kilobytes(pid)), 0) / 1024;
}

/** All the processes below this one. */
export function descendants(): number[] {
  const table = execFileSync("ps", ["-Ao", "pid=,ppid=,comm="], { encoding: "utf8" }).trim().split("\n");
  const rows = table.map((row) => row.trim().split(/\s+/)).filter(([, , name]) => name !== "ps");
  const found = [process.pid];
  for (const pid of found)
    found.push(...rows.filter(([, parent]) => Number(parent) === pid).map(([own]) => Number(own)));
  return found.slice(1);
}
