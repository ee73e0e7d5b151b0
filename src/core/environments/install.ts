import { basename, dirname, join } from "node:path";
import { AssayError } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import { findProgram, firstWhere, isPresent, isProgram, textOf } from "./disk";
import { programFile, type Machine } from "./machine";
import { readPackages } from "./packages";
import { findPixi, pixiProjectOf } from "./pixi";
import { poetryProjectOf } from "./poetry";
import { isCondaPrefix, type DiscoveryContext } from "./prefix";

const MAX_PACKAGES = 100;
const CONDA_TOOLS = ["mamba", "micromamba", "conda"];

// install.packages only warns when it fails, and asks before it makes a personal library.
const R_INSTALL = [
  "wanted <- commandArgs(TRUE)",
  "into <- Filter(function(folder) file.access(folder, 2) == 0, .libPaths())[1]",
  "if (is.na(into)) dir.create(into <- strsplit(Sys.getenv('R_LIBS_USER'), .Platform$path.sep)[[1]][1], recursive = TRUE)",
  "repos <- sub('@CRAN@', 'https://cloud.r-project.org', getOption('repos'))",
  "install.packages(wanted, into, if (all(file.exists(wanted))) NULL else repos)",
].join("; ");

/** The commands, to be run in order, with which the environment's own manager installs the packages. */
export async function installCommands(
  environment: Environment,
  packages: string[],
  context: DiscoveryContext,
): Promise<string[][]> {
  checkPackages(packages);
  const { name, kind, language, interpreter } = environment;
  if (kind === "launcher") {
    throw new AssayError("environment.install", `Assay does not install into ${name}, which a launcher starts.`, {
      remedy: "Add the packages to its image, or install them on its host.",
    });
  }
  // conda knows packages by name only; a wheel, an archive or a URL goes to the language's own installer.
  const byName = !packages.some((spec) => /[\\/]|\.(whl|zip|tar\.gz)$/.test(spec.replace(/^[\w-]+::/, "")));
  if (isCondaPrefix(environment) && byName) return condaCommands(environment, packages, context.machine);
  if (language === "r") {
    const strict = `withCallingHandlers({ ${R_INSTALL} }, warning = function(w) stop(conditionMessage(w), call. = FALSE))`;
    return [[interpreter, "-e", strict, ...packages]];
  }
  if (kind === "system") {
    throw new AssayError(
      "environment.system-managed",
      `${interpreter} is managed by the system, so Assay installs nothing into it.`,
      {
        remedy: "Create a .venv in the workspace and install there.",
      },
    );
  }
  return [await pythonCommand(environment, packages, context)];
}

/** As one would type it. It is for reading: the commands are run without a shell. */
export function showCommands(commands: string[][], platform: NodeJS.Platform): string {
  const quote = (word: string): string => {
    if (platform === "win32") return /^[\w@+=:,./\\-]+$/.test(word) ? word : `"${word.replaceAll('"', '""')}"`;
    if (/^[\w@%+=:,./-]+$/.test(word)) return word;
    return `'${word.replaceAll("'", `'\\''`)}'`;
  };
  return commands.map((command) => command.map(quote).join(" ")).join(" && ");
}

function checkPackages(packages: string[]): void {
  const refuse = (problem: string): never => {
    throw new AssayError("usage.packages", problem, { remedy: 'Give names or requirements, such as "pandas>=2".' });
  };
  if (packages.length === 0) refuse("No package was named.");
  if (packages.length > MAX_PACKAGES)
    refuse(`An install takes at most ${MAX_PACKAGES} packages, not ${packages.length}.`);
  // An option could send the install elsewhere, and a control character could hide part of the command that is shown.
  const bad = packages.find((spec) => /^\s*(-|$)|[\p{Cc}\p{Cf}]/u.test(spec));
  if (bad !== undefined) refuse(`${JSON.stringify(bad)} is not a package.`);
}

async function pythonCommand(
  environment: Environment,
  packages: string[],
  { workspace, machine }: DiscoveryContext,
): Promise<string[]> {
  const { kind, root, interpreter } = environment;
  const project = kind === "poetry" ? await poetryProjectOf(root, workspace, machine) : null;
  if (project) {
    const poetry = (await findProgram("poetry", machine)) ?? noTool(environment, "poetry");
    return [poetry, "add", "--no-interaction", `--directory=${project}`, ...packages];
  }
  const hasPip = "pip" in (await readPackages(environment, machine));
  const uv = kind === "uv" || !hasPip ? await findProgram("uv", machine) : undefined;
  if (uv) {
    // In a uv project, the next `uv sync` would remove whatever its manifest does not name.
    const inProject = basename(root) === ".venv" && (await isPresent(join(dirname(root), "uv.lock")));
    return inProject
      ? [uv, "add", `--project=${dirname(root)}`, ...packages]
      : [uv, "pip", "install", "--python", interpreter, ...packages];
  }
  // -I keeps a pip.py in the workspace from standing in for pip.
  return hasPip
    ? [interpreter, "-I", "-m", "pip", "install", ...packages]
    : noTool(environment, "uv, or pip inside it,");
}

async function condaCommands(environment: Environment, packages: string[], machine: Machine): Promise<string[][]> {
  const { root, language } = environment;
  const specs =
    language === "r"
      ? packages.map((spec) => (/^(r|bioconductor)-|::/.test(spec) ? spec : `r-${spec.toLowerCase()}`))
      : packages;
  const project = await pixiProjectOf(root);
  if (project) {
    const pixi = (await findPixi(machine)) ?? noTool(environment, "pixi");
    const manifest = `--manifest-path=${project.manifest}`;
    const add = [pixi, "add", manifest, ...specs];
    return project.environment === "default"
      ? [add]
      : [add, [pixi, "install", manifest, `--environment=${project.environment}`]];
  }
  return [[await condaToolFor(environment, machine), "install", "--yes", "--prefix", root, ...specs]];
}

/** The prefix's history says which tool made it. It lends only the name: the path there is not to be trusted. */
async function condaToolFor(environment: Environment, machine: Machine): Promise<string> {
  const history = (await textOf(join(environment.root, "conda-meta", "history"))) ?? "";
  const maker = /^# cmd: .*?\b(micromamba|mamba|conda)(?:\.exe|-script\.py)? /m.exec(history)?.[1];
  for (const tool of maker ? [maker, ...CONDA_TOOLS] : CONDA_TOOLS) {
    const found = await findProgram(tool, machine);
    if (found) return found;
  }
  const { MAMBA_EXE, CONDA_EXE } = machine.variables;
  const conda = join(machine.platform === "win32" ? "Scripts" : "bin", programFile("conda", machine.platform));
  const bases = [environment.root, dirname(dirname(environment.root))].map((base) => join(base, conda));
  const places = [MAMBA_EXE, CONDA_EXE, ...bases].flatMap((place) => place ?? []);
  return (await firstWhere(places, isProgram)) ?? noTool(environment, "conda, mamba or micromamba");
}

function noTool({ name }: Environment, tool: string): never {
  throw new AssayError("environment.install", `Installing into ${name} needs ${tool} and none was found.`, {
    remedy: "Put it on PATH, or install the packages in a terminal.",
  });
}
