// Runs the checks and the suites, several at a time: `npm test`, or `npm test -- lint kernels` for some of them.
import { spawn } from "node:child_process";
import { globSync, mkdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import pLimit from "p-limit";
import { holdDist } from "./dist.mjs";
import { findTool, REPOSITORY, TOOLCHAIN, TSC, WINDOWS } from "./setup/programs.mjs";

/** These need a model or more of the system, and have scripts of their own. */
const SEPARATE_SUITES = ["live", "launchers", "windows"];
/** These begin first, from the last, so that no core is left idle at the end. */
const LONG_SUITES = ["travel", "cli", "install", "vscode", "provenance"];
const WORKFLOWS = globSync(".github/workflows/*.yml", { cwd: REPOSITORY });
/** These run a second time, on the SQLite driver that takes over where the usual one does not load. */
const STORE_SUITES = ["store", "releases", "sdk"];
const VSIX = join(REPOSITORY, ".cache", "assay.vsix");
const TOOLS_PYTHON = join(TOOLCHAIN, "tools", WINDOWS ? "python.exe" : "bin/python");

const node = (...args) => [process.execPath, ...args];
const tool = (name, ...args) => [findTool(name), ...args];

const checks = [
  { group: "lint", name: "eslint", command: node("node_modules/eslint/bin/eslint.js", "--max-warnings=0", ".") },
  { group: "lint", name: "prettier", command: node("node_modules/prettier/bin/prettier.cjs", "--check", ".") },
  { group: "lint", name: "layers", command: node("scripts/layers.mjs") },
  { group: "lint", name: "worker imports", command: [TOOLS_PYTHON, "scripts/worker-imports.py", "src/workers/python"] },
  { group: "lint", name: "ruff check", command: tool("ruff", "check") },
  { group: "lint", name: "ruff format", command: tool("ruff", "format", "--check") },
  {
    group: "lint",
    name: "actionlint",
    command: tool("actionlint", `-shellcheck=${findTool("shellcheck")}`, ...WORKFLOWS),
  },
  { group: "types", name: "tsc", command: node(TSC, "-p", ".") },
  { group: "types", name: "tsc (pages)", command: node(TSC, "-p", "src/webview") },
  ...["linux", "darwin", "win32"].map((platform) => ({
    group: "types",
    name: `mypy (${platform})`,
    command: tool("mypy", "--platform", platform, "--cache-dir", join(".mypy_cache", platform)),
  })),
];

const jobs = chosen([...checks, ...suites()], process.argv.slice(2));
const total = { passed: 0, failed: 0, skipped: 0 };
const failures = [];

mkdirSync(join(REPOSITORY, ".cache"), { recursive: true });
if (jobs.some((job) => job.suite)) await holdDist();
if (jobs.some((job) => job.suite && !SEPARATE_SUITES.includes(job.group))) {
  await run({ name: "package", command: node("scripts/package.mjs", VSIX) });
  await run({ name: "public API", command: node("scripts/sdk-types.mjs") });
}
// One more than there are cores, since suites spend much of their time waiting.
await pLimit(Math.min(availableParallelism() + 1, 4)).map(jobs, run);

if (failures.length > 0) console.log(`\nFailed: ${failures.join(", ")}`);
if (total.skipped > 0) console.log(`\n${total.skipped} skipped on this machine`);
console.log(`\n${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;

/** One job for each folder of test/. Each file that opens VS Code is a job. */
function suites() {
  const files = globSync("test/*/**/*.test.{ts,tsx}", { cwd: REPOSITORY }).map((file) => file.replaceAll("\\", "/"));
  const groupOf = (file) => file.split("/")[1];
  return [...Map.groupBy(files.sort(), (file) => (groupOf(file) === "vscode" ? file : `test/${groupOf(file)}`))]
    .map(([name, members]) => ({
      group: groupOf(name),
      name,
      suite: true,
      command: node("node_modules/mocha/bin/mocha.js", "--forbid-only", "--fail-zero", ...members),
    }))
    .flatMap((job) =>
      STORE_SUITES.includes(job.group)
        ? [job, { ...job, name: `${job.name} on node:sqlite`, variables: { ASSAY_SQLITE: "node:sqlite" } }]
        : [job],
    )
    .sort((a, b) => LONG_SUITES.indexOf(b.group) - LONG_SUITES.indexOf(a.group));
}

function chosen(all, groups) {
  const known = [...new Set(all.map((job) => job.group))];
  const unknown = groups.filter((group) => !known.includes(group));
  if (unknown.length > 0) {
    console.error(`There are no tests called ${unknown.join(", ")}. Choose from: ${known.join(", ")}.`);
    process.exit(2);
  }
  return all.filter(({ group }) => (groups.length > 0 ? groups.includes(group) : !SEPARATE_SUITES.includes(group)));
}

/** Prints the job's output in one piece when it ends. A check counts as one test. */
async function run({ name, command: [program, ...args], suite, variables }) {
  const startedAt = Date.now();
  const child = spawn(program, args, {
    cwd: REPOSITORY,
    env: { ...process.env, ASSAY_VSIX: VSIX, ...variables },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  child.on("error", (error) => (output += `${error.message}\n`));
  const ok = (await new Promise((resolve) => child.on("close", resolve))) === 0;

  const count = (word) => Number(new RegExp(`^ +(\\d+) ${word}`, "m").exec(stripVTControlCharacters(output))?.[1] ?? 0);
  total.passed += suite ? count("passing") : Number(ok);
  total.failed += Math.max(count("failing"), Number(!ok));
  total.skipped += count("pending");
  if (!ok) failures.push(name);
  console.log(`${ok ? "ok    " : "FAILED"} ${name} (${Math.round((Date.now() - startedAt) / 1000)} s)`);
  if (suite || !ok) console.log(output);
}
