import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Difference } from "../../../protocol/reproduction";

export function compareEnvironments(before: EnvironmentSnapshot, after: EnvironmentSnapshot): Difference[] {
  const differences: Difference[] = [];
  const [was, is] = [describe(before), describe(after)];
  if (was !== is) differences.push({ kind: "interpreter", path: after.interpreter, detail: `${was} became ${is}.` });
  const [old, now] = [new Map(Object.entries(before.packages)), new Map(Object.entries(after.packages))];
  for (const name of [...new Set([...old.keys(), ...now.keys()])].sort()) {
    const [from, to] = [old.get(name), now.get(name)];
    if (from === to) continue;
    const change =
      from === undefined ? `${to ?? ""} was added` : to === undefined ? `${from} was removed` : `${from} became ${to}`;
    differences.push({ kind: "package", path: name, detail: `${name} ${change}.` });
  }
  return differences;
}

function describe({ runtime, version, platform }: EnvironmentSnapshot): string {
  return `${runtime === "r" ? "R" : "Python"} ${version}${platform ? ` on ${platform}` : ""}`;
}
