// Keeps dist/ in step with the source for those who test it, and keeps it still while they do.
import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { REPOSITORY, runProgram, SetupError } from "./setup/programs.mjs";

export const DIST = join(REPOSITORY, "dist");
/** What the build says of itself. It is written last, so a build that failed has none. Neither package holds it. */
export const MANIFEST = join(DIST, "manifest.json");

/** An empty file for each process that is testing dist/, named by its id. */
const HOLDERS = join(REPOSITORY, ".cache", "dist-holders");

const SOURCES = [
  "src/**/*.{ts,tsx,mjs,css,json,svg}",
  "test/support/internals.ts",
  "esbuild.mjs",
  "scripts/{bundles,lazy-modules,licence-notices}.mjs",
  "{package,package-lock,tsconfig}.json",
];

/** A hash of everything that goes into the build. */
export function fingerprint() {
  const hash = createHash("sha256");
  for (const file of globSync(SOURCES, { cwd: REPOSITORY }).sort()) {
    hash.update(`${file}\0`).update(readFileSync(join(REPOSITORY, file)));
  }
  return hash.digest("hex");
}

export function readManifest() {
  return existsSync(MANIFEST) ? JSON.parse(readFileSync(MANIFEST, "utf8")) : undefined;
}

/** Copies an up-to-date build, with the files that it runs, for a long test that the next build should not disturb. */
export async function copyDist(folder) {
  await holdDist();
  for (const part of ["package.json", "dist", "src/workers"]) {
    cpSync(join(REPOSITORY, part), join(folder, part), { recursive: true });
  }
  rmSync(join(HOLDERS, String(process.pid)), { force: true });
}

/** Builds dist/ if it is missing or stale. No other caller rebuilds it until this process has ended. */
export async function holdDist() {
  // Child processes test the build that their parent holds.
  if (process.env.ASSAY_HELD_DIST === DIST) return;
  mkdirSync(HOLDERS, { recursive: true });
  const release = await lock(HOLDERS, { stale: 60_000, retries: { retries: 1200, factor: 1, minTimeout: 250 } });
  try {
    const others = liveHolders();
    if (readManifest()?.fingerprint !== fingerprint()) {
      if (others.length > 0) {
        throw new SetupError(
          `dist/ is older than the source, and process ${others.join(", ")} is still testing it. ` +
            "Wait for that to end, or stop it, and run this again.",
        );
      }
      await runProgram(process.execPath, ["esbuild.mjs", "--no-types"]);
    }
    const own = join(HOLDERS, String(process.pid));
    writeFileSync(own, "");
    process.once("exit", () => rmSync(own, { force: true }));
    process.env.ASSAY_HELD_DIST = DIST;
  } finally {
    await release();
  }
}

/** A holder that was killed has left its file behind. */
function liveHolders() {
  return readdirSync(HOLDERS).filter((pid) => {
    try {
      return process.kill(Number(pid), 0);
    } catch {
      rmSync(join(HOLDERS, pid), { force: true });
      return false;
    }
  });
}
