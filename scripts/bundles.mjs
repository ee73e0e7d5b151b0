import { noLazyCommonJs } from "./lazy-modules.mjs";
import { REPOSITORY } from "./setup/programs.mjs";

// Splitting gives each dynamic import() a file of its own, so that heavy libraries load at first use.
const shared = {
  absWorkingDir: REPOSITORY,
  bundle: true,
  format: "esm",
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  metafile: true,
  legalComments: "none",
  logLevel: "warning",
};

/** zod's `z` holds its messages in every language, which would be a quarter of what loads at activation. */
const englishZod = {
  name: "english-zod",
  setup(build) {
    const filter = /zod[\\/]v4[\\/]locales[\\/]index\.js$/;
    build.onLoad({ filter }, () => ({ contents: 'export { default as en } from "./en.js";' }));
  },
};

export const hostBuild = {
  ...shared,
  entryPoints: {
    extension: "src/extension.ts",
    cli: "src/cli/main.ts",
    sdk: "src/sdk/index.ts",
    internals: "test/support/internals.ts",
  },
  outdir: "dist",
  platform: "node",
  target: "node20",
  external: ["vscode"],
  plugins: [englishZod, noLazyCommonJs],
  mainFields: ["module", "main"],
  // Names stay, so that a stack trace in a bug report can be read.
  minifySyntax: true,
  minifyWhitespace: true,
  // Bundled CommonJS libraries expect these.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  define: { __dirname: "import.meta.dirname", __filename: "import.meta.filename" },
};

export const pagesBuild = {
  ...shared,
  entryPoints: ["src/webview/pages/*.tsx"],
  outdir: "dist/webview",
  platform: "browser",
  target: "es2023",
  minify: true,
  assetNames: "assets/[name]-[hash]",
  loader: { ".ttf": "file", ".woff": "empty", ".woff2": "file", ".svg": "file" },
};
