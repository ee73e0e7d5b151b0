// Runs suites on Windows' Node and Python, under Wine: `npm run test:windows -- [--all] [--grep TEXT] [--timeout 60s] [FILE...]`.
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import pLimit from "p-limit";
import { DIST, holdDist } from "./dist.mjs";
import { REPOSITORY } from "./setup/programs.mjs";
import { WINDOWS_ESBUILD, WINDOWS_NODE, WINDOWS_TOOLCHAIN } from "./setup/wine.mjs";
import { windowsPath, Wine } from "./wine/wine.mjs";

const SUITES = "test/{windows,kernels,environments,provenance,sdk}/*.test.ts";
/** What CI has time for: a kernel costs several times as much under Wine. These lean most on the system. */
const QUICK = [
  "test/windows/*.test.ts",
  "test/kernels/{bootstrap,environment,lifetime,magics,output,stopping}.test.ts",
  "test/environments/{activation,cases,discovery,dotenv,microsoft-store,platforms}.test.ts",
  "test/provenance/{capture,guards,remote}.test.ts",
  "test/sdk/{imports,races,runs,sessions,streams,warnings}.test.ts",
];
const OTHER_PYTHONS = "on the (oldest|newest) Python";
const SUITE_MS = 1_800_000;
/** As test/support/needs.ts adds it to a title. */
const REASON = / \(skipped: (.+?)\)(?= |$)/;

const { values: flags, positionals: named } = parseArgs({
  options: { all: { type: "boolean" }, grep: { type: "string" }, timeout: { type: "string", default: "300s" } },
  allowPositionals: true,
});
const files = named.length > 0 ? named : find(flags.all ? SUITES : QUICK);
const filter = flags.grep ? ["--grep", flags.grep] : flags.all ? [] : ["--grep", OTHER_PYTHONS, "--invert"];

await holdDist();
const wine = await Wine.start();
const suites = Map.groupBy(files, (file) => dirname(file));
const results = await pLimit(Math.min(availableParallelism() + 1, 4)).map(suites, runSuite);

const skipped = results.flatMap((result) => result.skipped);
for (const [reason, titles] of Map.groupBy(skipped, (title) => REASON.exec(title)[1])) {
  console.log(`\n${titles.length} skipped, as ${reason}:`);
  for (const title of titles) console.log(`  - ${title.replace(REASON, "")}`);
}
if (!flags.all && named.length === 0) {
  const left = find(SUITES).filter((file) => !files.includes(file));
  console.log(`\nLeft to --all: the oldest and the newest Python, and ${left.length} files: ${left.join(", ")}`);
}
const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
console.log(`\n${skipped.length} skipped under Wine\n\n${total("passed")} passed, ${total("failed")} failed`);
process.exitCode = total("failed") > 0 || total("passed") === 0 ? 1 : 0;

function find(patterns) {
  return globSync(patterns, { cwd: REPOSITORY }).sort();
}

/** One process for a folder's files, since loading the tests is slow here. */
async function runSuite([suite, members], index) {
  const startedAt = Date.now();
  const report = join(wine.folder, `report-${index}.jsonl`);
  writeFileSync(report, "");
  const node = [WINDOWS_NODE, "--import=tsx", "--no-experimental-require-module"];
  const mocha = ["node_modules/mocha/bin/mocha.js", "--no-config", "--forbid-only", "--exit", ...filter];
  const options = ["--reporter=./scripts/wine/line-reporter.cjs", `--timeout=${flags.timeout}`];
  const { ok, output } = await wine.run([...node, ...mocha, ...options, ...members], {
    timeoutMs: SUITE_MS,
    variables: {
      ASSAY_TEST_REPORT: windowsPath(report),
      ASSAY_TOOLCHAIN: windowsPath(WINDOWS_TOOLCHAIN),
      ASSAY_HELD_DIST: windowsPath(DIST),
      ESBUILD_BINARY_PATH: windowsPath(WINDOWS_ESBUILD),
    },
  });

  const tests = readFileSync(report, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const { pass = [], fail = [], pending = [] } = Object.groupBy(tests, (test) => test.outcome);
  const { true: skipped = [], false: unexplained = [] } = Object.groupBy(pending, ({ title }) => REASON.test(title));
  const problems = [
    ...fail.map(({ title, error }) => `${title}\n${error}`),
    ...unexplained.map(({ title }) => `${title}\nwas skipped with no reason. Use needs() of test/support/needs.ts.`),
  ];
  if (!ok && fail.length === 0)
    problems.push(`Mocha did not run to its end. Its last test was: ${tests.at(-1)?.title}`);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  console.log(`${problems.length > 0 ? "FAILED" : "ok    "} ${suite} under Wine (${pass.length} passed, ${seconds} s)`);
  if (problems.length > 0) console.log([...problems, output].join("\n\n").replace(/^(?=.)/gm, "    "));
  return { passed: pass.length, failed: problems.length, skipped: skipped.map(({ title }) => title) };
}
