// Builds the VSIX: `node scripts/package.mjs [FILE]`. It holds SQLite for every platform, so one file serves all.
import { createVSIX } from "@vscode/vsce";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { holdDist } from "./dist.mjs";
import { REPOSITORY } from "./setup/programs.mjs";

const { name, version } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8"));
const packagePath = resolve(process.argv[2] ?? join(REPOSITORY, `${name}-${version}.vsix`));

await holdDist();

// vsce lists every file before it applies .vscodeignore, so it is given a copy without the huge folders.
const copy = mkdtempSync(join(tmpdir(), "assay-package-"));
try {
  for (const entry of readdirSync(REPOSITORY)) {
    if (entry === "node_modules" || (entry.startsWith(".") && entry !== ".vscodeignore")) continue;
    cpSync(join(REPOSITORY, entry), join(copy, entry), { recursive: true });
  }
  await createVSIX({
    cwd: copy,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
} finally {
  rmSync(copy, { recursive: true, force: true });
}
