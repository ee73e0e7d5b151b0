// `npm run stress`, or `npm run stress -- kills fuzz` for some of it. ASSAY_SEED picks another seed.
import { spawnSync } from "node:child_process";
import { holdDist } from "../scripts/dist.mjs";
import { REPOSITORY } from "../test/support/toolchain";

const FUZZED = [
  "test/agent/reply-routing.test.ts",
  "test/models/splitting.test.ts",
  "test/kernels/fuzz.test.ts",
  "test/config/fuzz.test.ts",
  "test/sdk/imports.test.ts",
];
const PARTS: Record<string, string[]> = {
  ...Object.fromEntries(
    ["kills", "growth", "writers", "disk", "limits", "store", "numbers"].map((name) => [name, [`stress/${name}.ts`]]),
  ),
  findings: ["stress/findings.ts"],
  fuzz: FUZZED,
  marks: ["stress/marks.ts"],
  refreshes: ["stress/refreshes.ts"],
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
if (chosen.some((name) => !Object.hasOwn(PARTS, name))) stop(`Choose from: ${Object.keys(PARTS).join(", ")}.`);
if (process.platform !== "linux") stop("The stress tests read /proc and mount small disks, so they need Linux.");

// The generated sessions take a copy of their own.
if (chosen.some((name) => !["marks", "refreshes"].includes(name))) await holdDist();
node("node_modules/mocha/bin/mocha.js", "--timeout", "30m", ...chosen.flatMap((name) => PARTS[name]));

function node(...args: string[]) {
  const env = { ASSAY_FUZZ_SCALE: "20", ...process.env };
  const { status } = spawnSync(process.execPath, args, { cwd: REPOSITORY, env, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

function stop(message: string) {
  console.error(message);
  process.exit(2);
}
