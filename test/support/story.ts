import assert from "node:assert/strict";
import type { Api, ModelServer, Script } from "./model-server";

export const WETTEST_QUESTION = "Which year was wettest? Plot it.";

const ADD_UP = `import pandas as pd
df = pd.read_csv("seattle-weather.csv", parse_dates=["date"])
rain = df.groupby(df.date.dt.year).precipitation.sum()
print("wettest", rain.idxmax(), round(rain.max(), 1))`;
const PLOT = `import matplotlib.pyplot as plt
rain.plot.bar()
plt.show()`;

/** A config with a preset for each API, named after it. Each is a vendor's model, behind the scripted server. */
export function vendorsAt({ url: apiBase }: ModelServer) {
  return {
    numbers: { sendBack: false },
    providers: {
      openrouter: { apiBase },
      openai: { apiBase, api: "responses" },
      anthropic: { apiBase, api: "messages" },
    },
    modelPresets: {
      chat: { provider: "openrouter", model: "anthropic/claude-sonnet-4.6", reasoningEffort: "high" },
      responses: { provider: "openai", model: "gpt-5.6" },
      messages: { provider: "anthropic", model: "claude-opus-5", reasoningEffort: "high" },
    },
  };
}

/** The main job in three steps. The answer is read from what the first cell printed. */
export function wettestYear(): Script {
  const running = (code: string) => [{ name: "run_cell", arguments: { code } }];
  return [
    { reasoning: "Totals first.", text: "I will add up each year.", toolCalls: running(ADD_UP) },
    { reasoning: "Now the figure.", toolCalls: running(PLOT) },
    ({ text }) => {
      const [, year, total] = /wettest (\d+) ([\d.]+)/.exec(text) ?? [];
      return { reasoning: "Done.", text: `The wettest year was ${year}, with ${total} mm.` };
    },
  ];
}

/** The server refused nothing, spoke only this API, saw the figure, and got its reasoning back. */
export function assertToldOver(api: Api, server: ModelServer) {
  assert.deepEqual([server.refusals, server.requests.map((request) => request.api)], [[], [api, api, api]]);
  const { messages, body } = server.requests[2]!;
  assert.match(messages.flatMap(({ images }) => images)[0] ?? "", /^data:image\/png;base64,/);
  assert.match(JSON.stringify(body), /Totals first\..*Now the figure\./);
}
