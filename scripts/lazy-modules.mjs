import { posix } from "node:path";

/**
 * For each entry of a build, by its path in dist/: the files that only an import() loads, at any depth. Each has its
 * path in dist/, the module that it stands for, and the names that it exports.
 */
export function lazyModules({ outputs }) {
  const inDist = (path) => posix.relative("dist", path);
  const importsOf = (path) => outputs[path].imports.filter(({ external }) => !external);
  const lazyFrom = (entry) => {
    const [reached, lazy] = [new Set([entry]), new Set()];
    for (const file of reached) {
      for (const { kind, path } of importsOf(file)) {
        reached.add(path);
        if (kind === "dynamic-import") lazy.add(path);
      }
    }
    return [...lazy].map((path) => ({
      file: inDist(path),
      source: outputs[path].entryPoint,
      exports: outputs[path].exports,
    }));
  };
  const entries = Object.keys(outputs).filter((path) => path.endsWith(".js") && !path.includes("/chunks/"));
  return Object.fromEntries(entries.map((entry) => [inDist(entry), lazyFrom(entry)]));
}

/**
 * Under Node, `import("ajv")` has the names that the library exports. In a bundle, a CommonJS library that is loaded
 * this way has only `default`, and nothing says so until the line runs. A static import has all its names in both.
 */
export const noLazyCommonJs = {
  name: "no-lazy-commonjs",
  setup(build) {
    build.onEnd(({ metafile }) => {
      const inputs = metafile?.inputs ?? {};
      const errors = Object.entries(inputs)
        .filter(([file]) => !file.includes("node_modules/"))
        .flatMap(([file, { imports }]) =>
          imports
            .filter(({ kind, path }) => kind === "dynamic-import" && inputs[path]?.format === "cjs")
            .map(({ original }) => ({
              text:
                `${file} has import("${original}"), which is CommonJS and would lose its names in the bundle. ` +
                "Import it statically in a module of its own, and load that module with import().",
            })),
        );
      return { errors };
    });
  },
};
