// Fails if modules of src/ import each other in a circle. Imports of types alone do not count.
import * as esbuild from "esbuild";
import { hostBuild, pagesBuild } from "./bundles.mjs";

const builds = [hostBuild, pagesBuild].map((options) =>
  esbuild.build({ ...options, packages: "external", write: false }),
);
const modules = Object.assign({}, ...(await Promise.all(builds)).map(({ metafile }) => metafile.inputs));
const visited = new Set();

function visit(path, trail) {
  if (trail.includes(path)) {
    console.error(`An import cycle: ${[...trail.slice(trail.indexOf(path)), path].join(" → ")}`);
    process.exitCode = 1;
  } else if (!visited.has(path)) {
    visited.add(path);
    for (const imported of modules[path]?.imports ?? []) visit(imported.path, [...trail, path]);
  }
}

for (const path of Object.keys(modules)) visit(path, []);
