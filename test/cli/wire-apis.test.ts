import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { APIS } from "../support/model-server";
import { assertToldOver, vendorsAt, WETTEST_QUESTION, wettestYear } from "../support/story";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";
import { Project } from "./process";

describe("the main job, from the built CLI", () => {
  const files = { "seattle-weather.csv": readFileSync(join(REPOSITORY, "examples/weather/seattle-weather.csv")) };

  for (const [at, api] of APIS.entries()) {
    const next = APIS[(at + 1) % APIS.length]!;

    it(`is done over ${api}, with a cache and a cost, and goes on in new processes, there and over ${next}`, async () => {
      const project = await Project.create({ script: wettestYear(), files });
      const { server } = project;
      server.caches = true;
      project.configure(vendorsAt(server));
      const run = async (message: string, preset: string) => {
        const options = ["--preset", preset, "--session", "rain", "--env", SCIENCE_PYTHON, "--approval", "auto"];
        const { exitCode, stdout, stderr } = await project.assay("run", message, ...options, "--json");
        assert.equal(exitCode, 0, stderr);
        return JSON.parse(stdout);
      };

      const { content, usage } = await run(WETTEST_QUESTION, api);
      assert.equal(content, "The wettest year was 2014, with 1232.8 mm.");
      assertToldOver(api, server);
      assert.ok(usage.cachedTokens > usage.promptTokens / 3 && usage.costUsd > 0, JSON.stringify(usage));

      server.script(["2013", "In inches, 48.5"]);
      assert.ok((await run("And the driest?", api)).usage.cachedTokens > 0);
      await run("In inches?", next);
      const reasoned = server.requests.map(({ body }) => JSON.stringify(body).includes("Totals first."));
      assert.deepEqual([server.refusals, reasoned], [[], [true, false]]);
    });
  }
});
