import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stderrLog } from "../../src/base/log";
import { EnvironmentCatalog, type CatalogOptions } from "../../src/core/environments/catalog";
import { temporaryFolder } from "./folders";
import { SCIENCE, SCIENCE_PYTHON } from "./toolchain";

const windows = process.platform === "win32";

export const SCIENCE_RSCRIPT = join(SCIENCE, ...(windows ? ["lib", "R", "bin", "Rscript.exe"] : ["bin", "Rscript"]));

/** A real venv without pip. `modules` are files for its site-packages, such as `{ "only_here.py": "" }`. */
export function makeVenv(root = join(temporaryFolder(), "venv"), modules: Record<string, string> = {}) {
  execFileSync(SCIENCE_PYTHON, ["-m", "venv", "--without-pip", root]);
  const interpreter = windows ? join(root, "Scripts", "python.exe") : join(root, "bin", "python");
  for (const [name, source] of Object.entries(modules)) {
    const path = join(askPython(interpreter, "import sysconfig; print(sysconfig.get_path('purelib'))"), name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, source);
  }
  return { root, interpreter, bin: dirname(interpreter) };
}

export function askPython(interpreter: string, code: string, env?: NodeJS.ProcessEnv) {
  return execFileSync(interpreter, ["-X", "utf8", "-c", code], { encoding: "utf8", env }).trim();
}

const sharedCache = new Map<string, unknown>();

/** A catalog with no launchers. Unless given a cache, all share one, so that a prefix's scripts run once. */
export function openCatalog(options: Partial<CatalogOptions> = {}) {
  return new EnvironmentCatalog({
    workspace: options.workspace ?? temporaryFolder(),
    config: { launchers: {}, providers: {} },
    secretNames: [],
    cache: sharedCache,
    log: stderrLog,
    ...options,
  });
}

let catalog: EnvironmentCatalog | undefined;

/** The environment of an interpreter or a prefix, ready for `KernelFactory.start`. */
export async function activated(path: string) {
  catalog ??= openCatalog();
  return catalog.activate(await catalog.resolve(path));
}
