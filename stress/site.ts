import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { alpha } from "../test/support/agents";
import { REPOSITORY } from "../test/support/toolchain";

export interface Site {
  configPath: string;
  workspace: string;
}

interface Launch {
  /** A command that the host runs under. */
  prefix?: string[];
  nodeFlags?: string[];
  home?: string;
}

/**
 * Runs a program on the built SDK, in a process of its own. It has `open()`, and `report(value)`, which has reached
 * this process by the time that it returns.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- each program reports its own shapes
export function launchHost<Report = any>({ configPath, workspace }: Site, program: string, launch: Launch = {}) {
  const source = `
    import * as fs from "node:fs";
    import { Assay } from ${JSON.stringify(pathToFileURL(join(REPOSITORY, "dist", "sdk.js")).href)};
    const options = ${JSON.stringify({ workspace, env: alpha.interpreter, approval: "auto" })};
    const open = (path = ${JSON.stringify(configPath)}) => Assay.fromConfig(path, options);
    const report = (value) => fs.writeSync(1, JSON.stringify(value) + "\\n");
    ${program}`;
  const mark = randomUUID();
  const [command, ...args] = [
    ...(launch.prefix ?? []),
    process.execPath,
    ...(launch.nodeFlags ?? []),
    "--input-type=module",
    "-e",
    source,
  ];
  const env = { ...process.env, ASSAY_HOME: launch.home ?? process.env.ASSAY_HOME, STRESS_MARK: mark };
  const host = spawn(command, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const reports: Report[] = [];
  createInterface(host.stdout).on("line", (line) => reports.push(JSON.parse(line)));
  return {
    reports,
    /** Resolves to the exit code. */
    ended: once(host, "close").then(([code]) => code as number | null),
    kill: () => host.kill("SIGKILL"),
    /** The host and everything that it has started, however they were orphaned. */
    processes: () => readdirSync("/proc").filter((pid) => /^\d+$/.test(pid) && variablesOf(pid).includes(mark)),
  };
}

function variablesOf(pid: string) {
  try {
    return readFileSync(`/proc/${pid}/environ`, "latin1");
  } catch {
    return "";
  }
}
