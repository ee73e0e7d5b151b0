// The layers of src/, as docs/architecture.md explains them. Imports of types count, and there are no exceptions.

/** The folders of core/. Each may import only those before it. */
const CORE = [
  ...[
    "config",
    "store",
    "environments",
    "sandbox",
    "kernels",
    "variables",
    "provenance",
    "numbers",
    "travel",
    "execution",
    "rebuild",
  ],
  ...["models", "tools", "transcript", "agent", "sessions"],
];

/** What each folder of src/ may import, beside itself. */
const LAYERS = {
  protocol: [],
  base: ["protocol"],
  core: ["protocol", "base"],
  client: ["protocol", "base"],
  sdk: ["protocol", "base", "core", "client"],
  server: ["protocol", "base", "core", "client", "sdk"],
  cli: ["protocol", "base", "client", "server", "sdk"],
  editor: ["protocol", "base", "client"],
  webview: ["protocol", "base"],
};

const forbid = (name, from, to) => ({ name, severity: "error", from, to });
const anyOf = (folders) => `(${folders.join("|")})/`;

export default {
  forbidden: [
    forbid("no-cycle", {}, { circular: true }),
    forbid("resolves", {}, { couldNotResolve: true, pathNot: "^vscode$" }),
    ...Object.entries(LAYERS).map(([folder, below]) =>
      forbid(
        `layer-${folder}`,
        { path: `^src/${folder}/` },
        { path: "^src/", pathNot: `^src/${anyOf([folder, ...below])}` },
      ),
    ),
    ...CORE.map((folder, index) =>
      forbid(
        `layer-core-${folder}`,
        { path: `^src/core/${folder}/` },
        { path: "^src/core/", pathNot: `^src/core/${anyOf(CORE.slice(0, index + 1))}` },
      ),
    ),
    forbid("folder-has-a-layer", {}, { path: "^src/core/[^/]+/", pathNot: `^src/core/${anyOf(CORE)}` }),
    forbid(
      "only-the-editor-knows-vscode",
      { pathNot: "^src/(editor/|extension\\.ts)" },
      { path: "^vscode$|@types/vscode" },
    ),
    forbid("protocol-runs-anywhere", { path: "^src/protocol/" }, { dependencyTypes: ["core"] }),
  ],
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    exclude: { path: "^src/workers/(python|r|exported)/" },
    enhancedResolveOptions: {
      exportsFields: ["exports"],
      conditionNames: ["import", "node", "default", "types"],
      mainFields: ["module", "main", "types"],
    },
  },
};
