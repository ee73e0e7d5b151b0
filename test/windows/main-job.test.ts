import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { imageSize } from "image-size";
import { QUESTION, REPLIES } from "../../scripts/screenshots/wettest-year";
import { Project } from "../cli/process";
import { APIS } from "../support/model-server";
import { describeNeeding } from "../support/needs";
import { REPOSITORY, SCIENCE } from "../support/toolchain";

const WEATHER = readFileSync(join(REPOSITORY, "examples", "weather", "seattle-weather.csv"));

describeNeeding(["Windows"], "The built CLI on Windows", () => {
  for (const api of APIS) {
    it(`says which year was wettest and plots it, over ${api}`, async () => {
      const project = await Project.create({ script: [...REPLIES], files: { "seattle-weather.csv": WEATHER } });
      const { server } = project;
      project.configure({ ...server.config, providers: { lab: { apiBase: server.url, api } } });
      const { exitCode, stdout, stderr } = await project.assay("run", "--env", SCIENCE, "--approval", "auto", QUESTION);
      assert.equal(exitCode, 0, stderr);
      assert.match(stdout, /2014 was the wettest year/);
      assert.doesNotMatch(stderr, /not fully activated|no cell's output/);
      assert.deepEqual([server.refusals, server.requests.map((request) => request.api)], [[], [api, api]]);
      assert.match(server.requests[1].text, /2014[^]*1232\.8/);
      assert.equal(imageSize(readFileSync(join(project.workspace, "rain.png"))).type, "png");
      if (api === APIS[0]) await assertReproducible(project);
    });
  }
});

async function assertReproducible(project: Project) {
  const { inputs, environment } = await project.json("provenance", "rain.png");
  assert.deepEqual(
    inputs.map(({ path }: { path: string }) => path),
    ["seattle-weather.csv"],
  );
  assert.match(environment.platform, /^win/i);
  assert.equal((await project.json("reproduce", "rain.png")).verdict, "identical");
}
