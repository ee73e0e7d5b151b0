// Checks the rules of .dependency-cruiser.js, and one that it cannot express: no folders import each other in a circle,
// at any depth. A folder and its subfolder count as two.
import { cruise } from "dependency-cruiser";
import { posix } from "node:path";
import config from "../.dependency-cruiser.js";

const { enhancedResolveOptions, ...options } = config.options;
const { output } = await cruise(["src"], { ...options, ruleSet: config, validate: true }, enhancedResolveOptions);
const problems = output.summary.violations.map(
  ({ rule, from, to, cycle }) => `${rule.name}: ${from} → ${cycle?.map(({ name }) => name).join(" → ") ?? to}`,
);

/** For each folder, the folders that it imports, each with one import as an example. */
const imports = new Map();
for (const { source, dependencies } of output.modules) {
  const folder = posix.dirname(source);
  for (const { resolved } of dependencies) {
    if (!resolved.startsWith("src/") || posix.dirname(resolved) === folder) continue;
    imports.set(folder, (imports.get(folder) ?? new Map()).set(posix.dirname(resolved), `${source} → ${resolved}`));
  }
}

const visited = new Set();
function visit(folder, trail) {
  const start = trail.findIndex((step) => step.folder === folder);
  if (start >= 0) problems.push(["no-folder-cycle:", ...trail.slice(start).map(({ example }) => example)].join("\n  "));
  if (visited.has(folder)) return;
  visited.add(folder);
  for (const [next, example] of imports.get(folder) ?? []) visit(next, [...trail, { folder, example }]);
}
for (const folder of imports.keys()) visit(folder, []);

for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
