import { posix } from "node:path";

/** The files of a build that only an import() loads: each with its path in dist/, and the module that it stands for. */
export function lazyModules({ outputs }) {
  const loaded = Object.values(outputs).flatMap(({ imports }) =>
    imports.filter(({ kind, external }) => kind === "dynamic-import" && !external).map(({ path }) => path),
  );
  return [...new Set(loaded)].sort().map((path) => ({
    file: posix.relative("dist", path),
    source: outputs[path].entryPoint,
  }));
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
