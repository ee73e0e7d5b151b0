// A Windows of our own: a new Wine prefix, with its own server, that goes with all its processes.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, copyFileSync, mkdirSync, mkdtempSync, openSync } from "node:fs";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { REPOSITORY, SetupError } from "../setup/programs.mjs";
import { RANDOM_LIBRARY } from "../setup/wine.mjs";

const BOOT_MS = 300_000;

const LIBRARIES = [
  // Without the first two Wine offers to download Mono and Gecko. Its debugger would hold a crashed program.
  "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d",
  // Microsoft's C library, which conda puts beside Python. Wine's lacks functions that NumPy calls.
  "ucrtbase=n,b",
];

const REGISTRY = String.raw`REGEDIT4

[HKEY_CURRENT_USER\Software\Wine]
"Version"="win10"

[HKEY_CURRENT_USER\Software\Wine\Drivers]
"Graphics"="null"

[HKEY_LOCAL_MACHINE\Software\Wine\Drives]
"m:"="network"
`;

/** The name of one of this machine's paths under Wine. */
export function windowsPath(path) {
  return `Z:${path.replaceAll("/", "\\")}`;
}

export class Wine {
  folder = mkdtempSync(join(tmpdir(), "assay-wine-"));
  #prefix = join(this.folder, "prefix");
  #runs = 0;
  /** None of the developer's: a Windows program would take their paths for its own. */
  #variables = {
    PATH: process.env.PATH,
    HOME: this.folder,
    LANG: "C.UTF-8",
    WINEPREFIX: this.#prefix,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: LIBRARIES.join(";"),
    NODE_OPTIONS: `--require=${JSON.stringify(windowsPath(join(import.meta.dirname, "no-keep-alive.cjs")))}`,
  };

  /** It has the share `\\lab\data`, which is also mapped to `M:`, and `\\lab\unmapped`. Both are folders here. */
  static async start() {
    const wine = new Wine();
    process.once("exit", () => wine.#remove());
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
    await wine.#boot();
    return wine;
  }

  /** Runs a Windows program to its end, or to the deadline. Its streams are files, as Node cannot use Unix pipes. */
  async run(command, { variables = {}, timeoutMs }) {
    const log = join(this.folder, `${this.#runs++}.log`);
    const streams = [openSync(join(this.folder, "empty"), "r"), openSync(log, "a")];
    const child = spawn("wine", command, {
      cwd: REPOSITORY,
      env: { ...this.#variables, ...variables },
      stdio: [...streams, streams[1]],
      // Ctrl-C is for this script, which then ends them all.
      detached: true,
      timeout: timeoutMs,
      killSignal: "SIGKILL",
    });
    streams.forEach((stream) => closeSync(stream));
    const [status, signal] = await once(child, "exit");
    const late = signal ? `\nIt was ended by ${signal}. Its limit was ${timeoutMs / 1000} s.` : "";
    return { ok: status === 0, output: readFileSync(log, "utf8") + late };
  }

  async #boot() {
    writeFileSync(join(this.folder, "empty"), "");
    writeFileSync(join(this.folder, "settings.reg"), REGISTRY);
    for (const command of [
      ["wineboot", "--init"],
      ["regedit", "/S", windowsPath(join(this.folder, "settings.reg"))],
    ]) {
      const { ok, output } = await this.run(command, { timeoutMs: BOOT_MS });
      if (!ok) throw new SetupError(`wine ${command[0]} failed. Check that wine and wine64 are installed.\n${output}`);
    }
    // Drives and settings are read when Wine starts.
    this.#stop();
    copyFileSync(RANDOM_LIBRARY, join(this.#prefix, "drive_c/windows/system32/bcryptprimitives.dll"));
    const devices = join(this.#prefix, "dosdevices");
    for (const share of ["data", "unmapped"]) mkdirSync(join(devices, "unc", "lab", share), { recursive: true });
    symlinkSync("unc/lab/data", join(devices, "m:"));
  }

  /** The server is this prefix's alone, and ends every process of it. */
  #stop() {
    for (const flag of ["--kill", "--wait"]) spawnSync("wineserver", [flag], { env: this.#variables, stdio: "ignore" });
  }

  #remove() {
    this.#stop();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
