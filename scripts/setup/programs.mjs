import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
export const TOOLCHAIN = join(REPOSITORY, ".toolchain");
export const CODE_SERVER = join(TOOLCHAIN, "share", "code-server", "out", "node", "entry.js");
/** The native compiler. ESLint still needs the `typescript` package, for its API. */
export const TSC = join(REPOSITORY, "node_modules", "typescript-native", "bin", "tsc");
export const WINDOWS = process.platform === "win32";

/** Something that the developer has to put right. It is shown without a stack. */
export class SetupError extends Error {}

/** The full path of the first of these programs that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const endings = WINDOWS ? [".exe", ".cmd", ".bat"] : [""];
  return names
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => join(folder, name + ending))))
    .find((path) => existsSync(path) && statSync(path).isFile());
}

/** A program of the `tools` prefix. On Windows each package has its own idea of the folder. */
export function findTool(name, toolchain = TOOLCHAIN) {
  const folders = WINDOWS ? ["Scripts", "Library/bin", "bin"] : ["bin"];
  const paths = folders.map((folder) => join(toolchain, "tools", folder, WINDOWS ? `${name}.exe` : name));
  return paths.find((path) => existsSync(path)) ?? paths[0];
}

/** Chromium, its headless shell, Chrome or Edge: any of them can drive the tests. `ASSAY_CHROMIUM` names another. */
export function findChromium() {
  const installed = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    join(process.env.ProgramFiles ?? "", "Google/Chrome/Application/chrome.exe"),
    join(process.env["ProgramFiles(x86)"] ?? "", "Microsoft/Edge/Application/msedge.exe"),
  ];
  return (
    process.env.ASSAY_CHROMIUM ??
    findProgram("chromium-headless-shell", "google-chrome", "chromium", "chromium-browser") ??
    installed.find((path) => existsSync(path))
  );
}

export function hasDisplay() {
  return process.platform !== "linux" || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** The `code` command of a desktop VS Code that could open a window here. */
export function findDesktopCode() {
  const mac = "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code";
  return hasDisplay() ? (findProgram("code", "code-insiders") ?? (existsSync(mac) ? mac : undefined)) : undefined;
}

/** Runs a program to its end. Its output goes to standard error, which keeps a script's own output clean. */
export async function runProgram(program, args, options = {}) {
  // Windows starts batch files only through its shell.
  const shell = /\.(cmd|bat)$/i.test(program);
  const quote = (word) => (shell ? `"${word}"` : word);
  const child = spawn(quote(program), args.map(quote), {
    cwd: REPOSITORY,
    stdio: ["ignore", 2, 2],
    shell,
    ...options,
  });
  const failure = await once(child, "exit").then(
    ([status, signal]) => signal ?? (status !== 0 && `status ${status}`),
    (error) => error.message,
  );
  if (failure) throw new SetupError(`This command failed (${failure}): ${program} ${args.join(" ")}`);
}
