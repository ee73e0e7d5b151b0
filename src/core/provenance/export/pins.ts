import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Language } from "../../../protocol/environment";
import type { PinFile } from "../../../protocol/export";
import type { Portability } from "./portable";

/** A name or version from a record must not become an option or another line of the file. */
const PLAIN = /^\w[\w.+!-]*$/;

const PART_OF_R =
  /^(base|compiler|datasets|graphics|grDevices|grid|methods|parallel|splines|stats4?|tcltk|tools|translations|utils)$/;

const IRKERNEL = '# R: IRkernel, for Jupyter. In R, run: install.packages("IRkernel"); IRkernel::installspec()';

const NO_BUILD = "If the solver finds no build of a version for your system, remove that version and keep the name.";
/** Packages of PyPI that others bring along, and that exist for some systems only. */
const MARKERS: [RegExp, string][] = [
  [/^(nvidia-.*-cu\d+|triton)$/, 'sys_platform == "linux" and platform_machine == "x86_64"'],
  [/^(pywin32|pywinpty|wmi|comtypes)$/, 'sys_platform == "win32"'],
  [/^(pyobjc.*|tensorflow-metal)$/, 'sys_platform == "darwin"'],
  [/^uvloop$/, 'sys_platform != "win32"'],
];

interface Needs {
  portability: Portability;
  /** The language for which Jupyter needs a kernel. */
  notebook: Language | null;
}

export interface Requirements {
  conda: [name: string, version: string][];
  /** These two leave out what conda provides. `pip` has the lines of a requirements.txt. */
  pip: string[];
  r: [name: string, version: string][];
}

/** Later snapshots win. */
export function requirementsOf(...snapshots: EnvironmentSnapshot[]): Requirements {
  const merged = (
    part: (snapshot: EnvironmentSnapshot) => Record<string, string>,
    from = snapshots,
  ): [string, string][] =>
    [...new Map(from.flatMap((snapshot) => Object.entries(part(snapshot))))]
      .filter((pin) => pin.every((text) => PLAIN.test(text)))
      .sort();
  const conda = merged(({ condaPackages }) => condaPackages);
  const notFromConda = (runtime: string): [string, string][] =>
    merged(
      ({ packages }) => packages,
      snapshots.filter((snapshot) => snapshot.runtime === runtime),
    ).filter((pin) => !conda.some((known) => provides(known, pin)));
  return {
    conda,
    pip: notFromConda("python").map(requirementOf),
    r: notFromConda("r").filter(([name]) => !PART_OF_R.test(name)),
  };
}

/** The packages of the snapshots, pinned in the form that their installer reads. */
export function pinsOf(snapshots: EnvironmentSnapshot[], { portability, notebook }: Needs): PinFile {
  const { packages: portable, channels, obstacles } = portability;
  const { conda, pip, r: ofR } = requirementsOf(...snapshots);
  const r = ofR.map(([name, version]) => `# R: ${name} ${version}`);
  const runtimes = new Set(
    snapshots.map(({ runtime, version }) => `# ${runtime === "r" ? "R" : "Python"} ${version.split(/\s/)[0] ?? ""}`),
  );
  const lacks = (name: string): boolean => !pip.some((pin) => pin.startsWith(`${name}==`)) && !portable.has(name);
  if (conda.length === 0) {
    if (notebook === "python" && lacks("ipykernel")) pip.push("ipykernel");
    if (notebook === "r") r.push(IRKERNEL);
    return { name: "requirements.txt", text: lines([...runtimes, ...pip, ...r]) };
  }
  const kernel = notebook && { python: "ipykernel", r: "r-irkernel" }[notebook];
  const dependencies = [
    ...conda.filter(([name]) => portable.has(name)).map(([name, version]) => `  - ${name}=${version}`),
    ...(kernel && lacks(kernel) ? [`  - ${kernel}`] : []),
  ];
  if (pip.length > 0) {
    dependencies.push(...(portable.has("pip") ? [] : ["  - pip"]), "  - pip:", ...pip.map((pin) => `      - ${pin}`));
  }
  const others = conda.filter(([name]) => !portable.has(name)).map(([name, version]) => `# ${name}=${version}`);
  if (others.length > 0)
    others.unshift("# Also installed. These are left to the solver, since systems differ in them:");
  return {
    name: "environment.yml",
    text: lines([
      ...[...obstacles, NO_BUILD].map((text) => `# ${text.replace(/\s/g, " ")}`),
      "name: analysis",
      "channels:",
      ...channels.map((name) => `  - ${name}`),
      "dependencies:",
      ...dependencies,
      ...r,
      ...others,
    ]),
  };
}

/** A build such as `2.5.1+cu121` is on no public index, and is for one system. */
function requirementOf([name, version]: [string, string]): string {
  const marker = MARKERS.find(([names]) => names.test(name))?.[1];
  const [release = "", build] = version.split("+");
  return `${name}==${release}${marker ? `; ${marker}` : ""}${build ? `  # was the build ${version}` : ""}`;
}

/** Conda calls `duckdb` `python-duckdb`, `matplotlib` `matplotlib-base`, and `ggplot2` `r-ggplot2`. */
function provides([condaName, condaVersion]: [string, string], [name, version]: [string, string]): boolean {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_.]/g, "");
  return (
    plain(condaName) === plain(name) ||
    (plain(condaName).includes(plain(name)) && plain(condaVersion) === plain(version))
  );
}

function lines(all: string[]): string {
  return `${all.join("\n")}\n`;
}
