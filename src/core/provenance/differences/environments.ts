import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Difference } from "../../../protocol/reproduction";

/** Packages whose name is not that of their module. */
const MODULES = new Map(
  Object.entries({
    beautifulsoup4: "bs4",
    biopython: "bio",
    opencv_python: "cv2",
    opencv_python_headless: "cv2",
    pillow: "pil",
    python_dateutil: "dateutil",
    python_dotenv: "dotenv",
    pyyaml: "yaml",
    scikit_image: "skimage",
    scikit_learn: "sklearn",
    umap_learn: "umap",
  }),
);
const IMPORTS = /(?:^|;)[ \t]*(?:import[ \t]+([^\n#;]+)|from[ \t]+(\w+))/gm;
const R_IMPORTS = /\b(?:library|require|requireNamespace)\(\s*["']?([\w.]+)|(?<![\w.])([\w.]+)::/g;

/** The packages that the given code imports come first. */
export function compareEnvironments(
  before: EnvironmentSnapshot,
  after: EnvironmentSnapshot,
  code: string[] = [],
): Difference[] {
  const differences: Difference[] = [];
  const [was, is] = [describe(before), describe(after)];
  if (was !== is) differences.push({ kind: "interpreter", path: after.interpreter, detail: `${was} became ${is}.` });
  const [old, now] = [new Map(Object.entries(before.packages)), new Map(Object.entries(after.packages))];
  const modules = new Set(code.flatMap(after.runtime === "r" ? librariesIn : modulesIn).map(normalized));
  const rank = (name: string): number => (modules.has(MODULES.get(normalized(name)) ?? normalized(name)) ? 0 : 1);
  for (const name of [...new Set([...old.keys(), ...now.keys()])].sort().sort((a, b) => rank(a) - rank(b))) {
    const [from, to] = [old.get(name), now.get(name)];
    if (from === to) continue;
    const change =
      from === undefined ? `${to ?? ""} was added` : to === undefined ? `${from} was removed` : `${from} became ${to}`;
    differences.push({ kind: "package", path: name, detail: `${name} ${change}.` });
  }
  return differences;
}

function modulesIn(code: string): string[] {
  const parts = [...code.matchAll(IMPORTS)].flatMap(([, list, from]) => (list ?? from ?? "").split(","));
  return parts.map((part) => /\w+/.exec(part)?.[0] ?? "");
}

function librariesIn(code: string): string[] {
  return [...code.matchAll(R_IMPORTS)].map(([, attached, named]) => attached ?? named ?? "");
}

function normalized(name: string): string {
  return name.toLowerCase().replace(/[-.]/g, "_");
}

function describe({ runtime, version, platform }: EnvironmentSnapshot): string {
  return `${runtime === "r" ? "R" : "Python"} ${version}${platform ? ` on ${platform}` : ""}`;
}
