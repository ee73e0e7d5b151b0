// Windows' Node and Pythons, laid out as .toolchain is on Windows, and what Wine needs to run them.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram, REPOSITORY, runProgram, TOOLCHAIN } from "./programs.mjs";

export const WINDOWS_TOOLCHAIN = join(TOOLCHAIN, "windows");
export const WINDOWS_NODE = join(WINDOWS_TOOLCHAIN, "node", "node.exe");
/** tsx compiles the tests with it. */
export const WINDOWS_ESBUILD = join(WINDOWS_TOOLCHAIN, "esbuild/node_modules/@esbuild/win32-x64/esbuild.exe");
/** Programs in Go and Rust take their random numbers from it, and Wine 8 lacks it. */
export const RANDOM_LIBRARY = join(WINDOWS_TOOLCHAIN, "bcryptprimitives.dll");

const PYTHONS = { science: "python=3.12", "python-oldest": "python=3.9", "python-newest": "python" };
const WHEELS = `pip pandas tzdata polars pyarrow duckdb matplotlib pillow joblib scikit-learn openpyxl plotly altair
  nbformat psutil ipython colorama`.split(/\s+/);

export const WINDOWS_PREFIXES = Object.entries({ node: "nodejs=22", ...PYTHONS }).map(([folder, spec]) => ({
  prefix: join(WINDOWS_TOOLCHAIN, folder),
  specs: [spec],
  flags: ["--platform", "win-64"],
}));

/** The Debian packages that `npm run test:windows` lacks. */
export function missingForWine() {
  // Without its preloader, now and then a program finds the addresses that Windows needs taken, and does not start.
  const lacksPreloader = existsSync("/usr/lib/wine/wine64") && !existsSync("/usr/lib/wine/wine64-preloader");
  const wine = !findProgram("wine") || lacksPreloader ? ["wine", "wine64", "wine64-preloader"] : [];
  return [...wine, ...(findProgram("ld") ? [] : ["binutils"])];
}

/** Adds what conda does not bring. `python` is one of this machine's, with pip. */
export async function completeWindowsToolchain(python) {
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, "node_modules/esbuild/package.json"), "utf8"));
  const stamp = join(WINDOWS_TOOLCHAIN, "complete");
  const contents = JSON.stringify([PYTHONS, WHEELS, version]);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === contents) return;

  console.error(`Installing for Windows: esbuild ${WHEELS.join(" ")}`);
  for (const folder of Object.keys(PYTHONS)) {
    // conda puts pip where Linux would look for it, and this `lib` would hide `Lib`.
    rmSync(join(WINDOWS_TOOLCHAIN, folder, "lib"), { recursive: true, force: true });
    // Wine ends a program that asks WMI. Without this module, `platform` has other ways.
    rmSync(join(WINDOWS_TOOLCHAIN, folder, "DLLs", "_wmi.pyd"), { force: true });
  }
  await installWheels(python);
  await installEsbuild(version);
  await linkRandomLibrary();
  writeFileSync(stamp, contents);
}

async function installWheels(python) {
  const library = join(WINDOWS_TOOLCHAIN, "science", "Lib");
  const wheels = ["--platform=win_amd64", "--python-version=3.12", "--only-binary=:all:", ...WHEELS];
  const quiet = ["--quiet", "--root-user-action=ignore", "--no-compile", "--upgrade"];
  await runProgram(python, ["-m", "pip", "install", ...quiet, "--target", join(library, "site-packages"), ...wheels]);
}

async function installEsbuild(version) {
  const folder = join(WINDOWS_TOOLCHAIN, "esbuild");
  mkdirSync(folder, { recursive: true });
  const flags = ["--silent", "--no-save", "--no-audit", "--ignore-scripts", "--force", "--prefix", folder];
  await runProgram(findProgram("npm"), ["install", ...flags, `@esbuild/win32-x64@${version}`]);
}

/** It holds no code: its one function is forwarded to the older one that Wine has. */
async function linkRandomLibrary() {
  const definition = RANDOM_LIBRARY.replace(/dll$/, "def");
  writeFileSync(definition, "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n");
  await runProgram("ld", ["-m", "i386pep", "--shared", "--entry=0", definition, "-o", RANDOM_LIBRARY]);
}
