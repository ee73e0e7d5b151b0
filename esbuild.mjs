// Builds dist/. `--watch` keeps building; `--no-types` leaves out dist/sdk.d.ts, which only the npm package needs.
import * as esbuild from "esbuild";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { hostBuild, pagesBuild } from "./scripts/bundles.mjs";
import { fingerprint, MANIFEST } from "./scripts/dist.mjs";
import { lazyModules } from "./scripts/lazy-modules.mjs";
import { licenceNotices } from "./scripts/licence-notices.mjs";

const { values: flags } = parseArgs({ options: { watch: { type: "boolean" }, "no-types": { type: "boolean" } } });
process.chdir(import.meta.dirname);

rmSync("dist", { recursive: true, force: true });
cpSync("node_modules/better-sqlite3/prebuilds", join("dist", "native"), { recursive: true });

if (flags.watch) {
  const readable = { sourcemap: true, minify: false, minifySyntax: false, minifyWhitespace: false, logLevel: "info" };
  for (const options of [hostBuild, pagesBuild]) await (await esbuild.context({ ...options, ...readable })).watch();
} else {
  // Taken first, so that a file saved during the build leaves it stale.
  const source = fingerprint();
  const results = await Promise.all([hostBuild, pagesBuild].map((options) => esbuild.build(options))).catch((error) => {
    // esbuild prints its own errors, but not those of a check that runs after the build.
    for (const { pluginName, text } of error.errors ?? []) if (pluginName === "no-lazy-commonjs") console.error(text);
    process.exit(1);
  });
  const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
  writeFileSync(join("dist", "THIRD-PARTY-NOTICES.txt"), licenceNotices(inputs));
  if (!flags["no-types"]) await (await import("./scripts/sdk-types.mjs")).rollUpTypes();
  const lazy = Object.assign({}, ...results.map((result) => lazyModules(result.metafile)));
  writeFileSync(MANIFEST, JSON.stringify({ fingerprint: source, lazy }, null, 2));
}
