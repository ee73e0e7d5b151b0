import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { temporaryFolder } from "../support/folders";
import { ModelServer, SCRIPTED_MODEL, type Api } from "../support/model-server";
import { REPOSITORY, SCIENCE_PYTHON } from "../support/toolchain";

const WITH_PANDAS = `
import matplotlib.pyplot as plt, pandas as pd
rain = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
totals = rain.groupby(rain.date.dt.year).precipitation.sum()
totals.plot.bar().figure.savefig("rain.png")
print(totals.idxmax(), round(totals.max(), 1))`;

/** A fresh copy of the example, and a home with that config. */
export function surroundings(config: object) {
  const cwd = temporaryFolder();
  cpSync(join(REPOSITORY, "examples", "weather"), cwd, { recursive: true });
  return { cwd, env: { ASSAY_HOME: temporaryFolder({ "config.json": JSON.stringify(config) }) } };
}

/** Asks the question and reproduces the figure, with the command that starts `assay`. Neither may print a warning. */
export async function mainJob([program, ...start]: string[], api: Api = "chat") {
  await using server = await ModelServer.start([
    { reasoning: "Sum it by year.", toolCalls: [{ name: "run_cell", arguments: { code: WITH_PANDAS } }] },
    ({ messages }) => `Wettest: ${/\d{4} [\d.]+/.exec(messages.find(({ role }) => role === "tool")!.text)}`,
  ]);
  const where = surroundings({
    providers: { lab: { apiBase: server.url, api } },
    modelPresets: { main: { model: SCRIPTED_MODEL, provider: "lab", cells: "tool" } },
    agents: { defaults: { modelPreset: "main" } },
  });
  const assay = async (...args: string[]) => {
    const { stdout, stderr } = await execa(program, [...start, ...args, "--json"], where);
    assert.doesNotMatch(stderr, /warning/i);
    return JSON.parse(stdout);
  };
  const asked = await assay("run", "--env", SCIENCE_PYTHON, "--approval", "auto", "Which year was wettest? Plot it.");
  assert.equal(asked.content, "Wettest: 2014 1232.8");
  assert.deepEqual([server.requests.map((request) => request.api), server.refusals], [[api, api], []]);
  assert.equal((await assay("reproduce", "rain.png")).verdict, "identical");
}
