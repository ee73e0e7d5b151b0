import { temporaryFolder } from "../test/support/folders";
import { cell, ModelServer, type RecordedRequest } from "../test/support/model-server";
import { sharedParts } from "../test/support/prefixes";
import type { Benchmark, Row } from "./measure";
import { openProduct } from "./product";

export const benchmarks: Benchmark[] = [{ name: "prefix", run: prefix }];

const QUESTIONS = 5;
const TOKENS_PER_IMAGE = 1000;

/** Six steps: a look, two files, two figures and the answer. */
function stepsOf(question: number): string[] {
  const figure = (kind: string) => `df.head(${50 + question}).plot(kind="${kind}", y="rain")\nplt.show()`;
  const cells = [
    `import pandas as pd, matplotlib.pyplot as plt\ndf = pd.read_csv("rain.csv")\nprint(df.describe(), df.head(20))`,
    `df.sample(${100 * (question + 1)}, random_state=1).to_csv("sample.csv")`,
    `df.head(${question + 1}).to_csv("table-${question}.csv")`,
    figure("line"),
    figure("hist"),
  ];
  return [...cells.map((code) => cell(code)), "Rain is spread evenly over the days."];
}

/** A count, not a timing: the share of the input that no earlier request began with, so that no cache could hold it. */
async function prefix(): Promise<Row[]> {
  await using server = await ModelServer.start();
  const rain = Array.from({ length: 1000 }, (_, day) => `${day},${(day * 37) % 101}\n`).join("");
  const workspace = temporaryFolder({ "rain.csv": `day,rain\n${rain}` });
  const modelPresets = { roomy: { model: "scripted", contextWindowTokens: 200_000 } };
  await using assay = await openProduct({
    workspace,
    config: { ...server.config, modelPresets },
    modelPreset: "roomy",
  });
  for (let question = 0; question < QUESTIONS; question++) {
    server.push(...stepsOf(question));
    await assay.run(`Question ${question}: what else does the rain show?`);
  }

  const { requests } = server;
  const figures = requests.at(-1)?.messages.flatMap(({ images }) => images).length;
  if (requests.length !== 30 || figures !== 10) throw new Error(`${requests.length} steps showed ${figures} figures.`);
  let [all, fresh] = [0, 0];
  for (const [index, request] of requests.entries()) {
    const shared = Math.max(0, ...requests.slice(0, index).map((earlier) => sharedParts(earlier, request)));
    all += tokensFrom(request, 0);
    fresh += tokensFrom(request, shared);
  }
  const name = "Input tokens outside a prefix that was sent before, in a 30-step session";
  return [{ name, unit: "%", value: (100 * fresh) / all, atMost: 10 }];
}

/** Of the parts from this one on, at four characters a token. */
function tokensFrom({ body, messages }: RecordedRequest, part: number): number {
  const tokens = messages.map(({ text, images }) => text.length / 4 + images.length * TOKENS_PER_IMAGE);
  return [JSON.stringify(body.tools).length / 4, ...tokens].slice(part).reduce((sum, count) => sum + count, 0);
}
