// What an environment holds, read from the records that installers leave. Nothing here runs a program.
import { dirname, join } from "node:path";
import type { Environment } from "../../protocol/environment";
import { isFolder, namesIn, pathsIn, realPathOf, textOf } from "./disk";
import { splitList, userLibrary, userSiteFolders, type Machine } from "./machine";
import { storeSiteFolders } from "./microsoft-store";
import { isCondaPrefix, isVenv, venvSettings } from "./prefix";

type Package = [name: string, version: string];

/** Where a package is in several places, the one that the interpreter would load counts. */
export async function readPackages(environment: Environment, machine: Machine): Promise<Record<string, string>> {
  const found =
    environment.language === "python"
      ? await Promise.all((await siteFolders(environment, machine)).map(distributionsIn))
      : await Promise.all((await libraries(environment, machine)).map(rPackagesIn));
  if (isCondaPrefix(environment)) found.push(await condaPackages(environment));
  const packages = new Map<string, string>();
  for (const [name, version] of found.flat()) if (!packages.has(name)) packages.set(name, version);
  return Object.fromEntries([...packages].sort(([a], [b]) => (a < b ? -1 : 1)));
}

const DISTRIBUTION_OF_MODULE = new Map([
  ["sklearn", "scikit-learn"],
  ["skimage", "scikit-image"],
  ["pil", "pillow"],
  ["yaml", "pyyaml"],
  ["cv2", "opencv-python"],
  ["bs4", "beautifulsoup4"],
  ["dateutil", "python-dateutil"],
]);

/** Finds a package by any spelling of its name, and a few well-known ones by the name that imports them. */
export function versionsOf(
  packages: Record<string, string>,
  names: string[],
): [name: string, version: string | null][] {
  const versions = new Map(Object.entries(packages).map(([name, version]) => [normalized(name), version]));
  return names.map((name) => {
    const key = normalized(name);
    return [name, versions.get(key) ?? versions.get(DISTRIBUTION_OF_MODULE.get(key) ?? key) ?? null];
  });
}

function normalized(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, "-");
}

async function siteFolders(environment: Environment, machine: Machine): Promise<string[]> {
  const version = /^\d+\.\d+/.exec(environment.version ?? "")?.[0];
  const user = storeSiteFolders(environment.root) ?? (version ? userSiteFolders(machine, version) : []);
  const own = await siteFoldersUnder(environment.root, version);
  if (!isVenv(environment)) return [...user, ...own];
  const venv = await venvSettings(environment.root);
  if (venv?.["include-system-site-packages"]?.toLowerCase() !== "true" || !venv.home) return own;
  return [
    ...own,
    ...user,
    ...(await siteFoldersUnder(machine.platform === "win32" ? venv.home : dirname(venv.home), version)),
  ];
}

async function siteFoldersUnder(root: string, version: string | undefined): Promise<string[]> {
  const isOurs = (name: string): boolean => {
    const named = /^(?:python|pypy)(3(?:\.\d+)?)t?$/.exec(name)?.[1];
    return named !== undefined && (!version || named === version || named === "3");
  };
  const folders = [join(root, "Lib", "site-packages")];
  // Debian and Fedora put what pip installs under local/, and Debian calls the folder dist-packages.
  for (const library of ["local/lib", "local/lib64", "lib", "lib64"].map((name) => join(root, name))) {
    for (const name of (await namesIn(library)).filter(isOurs)) {
      folders.push(join(library, name, "site-packages"), join(library, name, "dist-packages"));
    }
  }
  return folders;
}

async function distributionsIn(folder: string): Promise<Package[]> {
  const records = (await namesIn(folder)).filter((name) => /\.(dist|egg)-info$/.test(name));
  const packages = records.map(async (record): Promise<Package[]> => {
    const [name = "", version] = record.replace(/\.\w+-info$/, "").split("-");
    const known = version ?? field(await textOf(join(folder, record, "PKG-INFO")), "Version");
    // pip leaves a record that starts with "~" when an upgrade is cut short.
    return known && !name.startsWith("~") ? [[normalized(name), known]] : [];
  });
  return (await Promise.all(packages)).flat();
}

async function libraries(environment: Environment, machine: Machine): Promise<string[]> {
  const { root } = environment;
  const homes = [
    join(root, "lib", "R"),
    join(root, "lib64", "R"),
    root,
    dirname(dirname(await realPathOf(environment.interpreter))),
  ];
  const own: string[] = [];
  for (const home of homes) if (await isFolder(join(home, "library", "base"))) own.push(home);
  const [home = root] = own;

  const built = /^R (\d+\.\d+)\S*; ([^;]*);/.exec(
    field(await textOf(join(home, "library", "stats", "DESCRIPTION")), "Built") ?? "",
  );
  const listed = (name: string): string[] => splitList(machine.variables[name], machine.platform);
  const personal = listed("R_LIBS_USER");
  if (personal.length === 0 && built) personal.push(userLibrary(machine, built[1] ?? "", built[2] ?? ""));
  const site = [...listed("R_LIBS_SITE"), join(root, "local", "lib", "R", "site-library"), join(home, "site-library")];
  const before = [...listed("R_LIBS"), ...personal, ...site];
  return isCondaPrefix(environment) ? [join(home, "library"), ...before] : [...before, join(home, "library")];
}

async function rPackagesIn(library: string): Promise<Package[]> {
  const descriptions = await Promise.all((await pathsIn(library)).map((folder) => textOf(join(folder, "DESCRIPTION"))));
  return descriptions.flatMap((text): Package[] => {
    const [name, version] = [field(text, "Package"), field(text, "Version")];
    return name && version ? [[name, version]] : [];
  });
}

async function condaPackages({ root, language }: Environment): Promise<Package[]> {
  return (await namesIn(join(root, "conda-meta"))).flatMap((record): Package[] => {
    const [, name, version] = /^(.+)-([^-]+)-[^-]+\.json$/.exec(record) ?? [];
    return name && version ? [[language === "python" ? normalized(name) : name, version]] : [];
  });
}

function field(text: string | null, name: string): string | undefined {
  return new RegExp(`^${name}:[ \\t]*(.*\\S)`, "m").exec(text ?? "")?.[1];
}
