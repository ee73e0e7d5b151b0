import assert from "node:assert/strict";
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { cell, ModelServer } from "../support/model-server";
import { assertComplete, assertLoadInNode } from "../support/packages";
import { REPOSITORY } from "../support/toolchain";
import { mainJob, surroundings } from "./main-job";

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

const commandOf = (project: string) => [join(project, "node_modules", ".bin", "assay")];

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

  it("does the main job from the tarball", () => mainJob(commandOf(project), "responses"));

  it("holds the workers whole, and nothing of the tests'", () =>
    assertComplete(join(project, "node_modules", "assay")));

  it("loads every module that the SDK and the command load late", async () => {
    const manifest = JSON.parse(readFileSync(join(clone, "dist", "manifest.json"), "utf8"));
    await assertLoadInNode(join(project, "node_modules", "assay"), manifest);
  });

  it("does the main job from a git address", async () =>
    mainJob(commandOf(await install(`git+${pathToFileURL(clone).href}`)), "messages"));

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
        const where = surroundings(server.config);
        makeVenv(join(where.cwd, ".venv"));
        const { stdout } = await execa(process.execPath, [join(project, `example-${index}.js`)], where);
        assert.ok(promised.length > 0);
        for (const line of promised) assert.ok(stdout.includes(line), `"${line}" is not in:\n${stdout}`);
      });
    });
  });
});
