import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { PinFile } from "../../../protocol/export";

/** A name or version from a record must not become an option or another line of the file. */
const PLAIN = /^\w[\w.+!-]*$/;

/** The packages of the snapshots, pinned in the form that their installer reads. Later snapshots win. */
export function pinsOf(snapshots: EnvironmentSnapshot[]): PinFile {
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
  const pip = notFromConda("python").map(([name, version]) => `${name}==${version}`);
  const r = notFromConda("r").map(([name, version]) => `# R: ${name} ${version}`);
  const runtimes = new Set(
    snapshots.map(({ runtime, version }) => `# ${runtime === "r" ? "R" : "Python"} ${version.split(/\s/)[0] ?? ""}`),
  );
  if (conda.length === 0) return { name: "requirements.txt", text: lines([...runtimes, ...pip, ...r]) };
  const dependencies = conda.map(([name, version]) => `  - ${name}=${version}`);
  if (pip.length > 0) dependencies.push("  - pip:", ...pip.map((pin) => `      - ${pin}`));
  return {
    name: "environment.yml",
    text: lines(["name: analysis", "channels:", "  - conda-forge", "dependencies:", ...dependencies, ...r]),
  };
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
