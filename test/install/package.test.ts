import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer } from "../support/model-server";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";

const WITH_PANDAS = `
import matplotlib.pyplot as plt, pandas as pd
rain = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
totals = rain.groupby(rain.date.dt.year).precipitation.sum()
totals.plot.bar().figure.savefig("rain.png")
print(totals.idxmax(), round(totals.max(), 1))`;

/** The checkout's own files as a repository of their own, so that no build here disturbs another suite's. */
async function cleanClone() {
  const folder = temporaryFolder();
  const { stdout } = await execa("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: REPOSITORY,
  });
  for (const file of stdout.split("\0").filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, file), join(folder, file));
  }
  const git = execa({ cwd: folder });
  await git`git init -q`;
  await git`git add -A`;
  await git`git -c user.name=Test -c user.email=test@example.invalid commit -q -m Snapshot`;
  return folder;
}

async function install(source: string) {
  const project = temporaryFolder({ "package.json": '{ "type": "module" }' });
  await execa("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", source], { cwd: project });
  return project;
}

/** A fresh copy of the example, and a home whose config names the scripted model. */
function surroundings(server: ModelServer) {
  const cwd = temporaryFolder();
  cpSync(join(REPOSITORY, "examples", "weather"), cwd, { recursive: true });
  return { cwd, env: { ASSAY_HOME: temporaryFolder({ "config.json": JSON.stringify(server.config) }) } };
}

async function mainJob(project: string) {
  await using server = await ModelServer.start([
    cell(WITH_PANDAS),
    ({ last }) => `Wettest: ${/\d{4} [\d.]+/.exec(last)}`,
  ]);
  const where = surroundings(server);
  const assay = (...args: string[]) => execa(join(project, "node_modules", ".bin", "assay"), args, where);
  const asked = await assay(
    "run",
    "--env",
    SCIENCE_PYTHON,
    "--approval",
    "auto",
    "--json",
    "Which year was wettest? Plot it.",
  );
  assert.equal(JSON.parse(asked.stdout).content, "Wettest: 2014 1232.8");
  assert.equal(JSON.parse((await assay("reproduce", "rain.png", "--json")).stdout).verdict, "identical");
}

describe("outside the checkout", function () {
  this.timeout(900_000);
  let clone: string;
  let project: string;

  before(async () => {
    clone = await cleanClone();
    symlinkSync(join(REPOSITORY, "node_modules"), join(clone, "node_modules"), "junction");
    const destination = temporaryFolder();
    const { stdout } = await execa("npm", ["pack", "--silent", "--pack-destination", destination], { cwd: clone });
    project = await install(join(destination, stdout.trim().split("\n").at(-1)!));
  });

  it("does the main job from the tarball", () => mainJob(project));

  it("does the main job from a git address", async () => mainJob(await install(`git+${pathToFileURL(clone).href}`)));

  describe("the examples of docs/sdk.md", () => {
    const manual = readFileSync(join(REPOSITORY, "docs", "sdk.md"), "utf8");
    const [first, ...others] = [...manual.matchAll(/^```ts\n(.*?)^```$/gms)].map(([, source]) => source);
    const opening = first.split("\n").slice(0, 3).join("\n");
    const examples = [first, ...others.map((source) => `${opening}\n${source}`)];

    it("compile in a strict project", async () => {
      mkdirSync(join(project, "node_modules", "@types"));
      symlinkSync(
        join(REPOSITORY, "node_modules", "@types", "node"),
        join(project, "node_modules", "@types", "node"),
        "junction",
      );
      examples.forEach((source, index) => writeFileSync(join(project, `example-${index}.ts`), source));
      writeFileSync(
        join(project, "misuse.ts"),
        `${opening}\n// @ts-expect-error: the types are not "any"\nawait assay.run(5);`,
      );
      const compilerOptions = {
        strict: true,
        skipLibCheck: false,
        module: "nodenext",
        target: "es2022",
        types: ["node"],
      };
      writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
      const tsc = join(REPOSITORY, "node_modules", "typescript", "bin", "tsc");
      assert.equal((await execa(process.execPath, [tsc], { cwd: project, reject: false })).stdout, "");
    });

    examples.forEach((source, index) => {
      const promised = [...source.matchAll(/ \/\/ (.*)$/gm)].map(([, line]) => line);
      it(`print: ${promised.join(" | ")}`, async () => {
        await using server = await ModelServer.start(({ last }) =>
          last.startsWith("Which") ? cell("print(2014)") : "2014.",
        );
        const where = surroundings(server);
        makeVenv(join(where.cwd, ".venv"));
        const { stdout } = await execa(process.execPath, [join(project, `example-${index}.js`)], where);
        assert.ok(promised.length > 0);
        for (const line of promised) assert.ok(stdout.includes(line), `"${line}" is not in:\n${stdout}`);
      });
    });
  });
});
