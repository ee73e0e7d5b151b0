import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openAgent, plans } from "../support/agents";
import { openAssay } from "../support/assay";
import { cell } from "../support/model-server";

const SENDS_BACK = { numbers: { sendBack: true } };
const plots = (last: number) => `site,density,growth\na,1,9.1\na,2,6.9\nb,3,8.2\nb,4,5.8\nc,5,7.4\nc,6,${last}\n`;
const FIT = `import pandas as pd, statsmodels.formula.api as smf
df = pd.read_csv("plots.csv")
model = smf.ols("growth ~ density", df).fit()
print(model.summary())`;

/** Has the model give an answer, and returns "text status" for each of its numbers. */
function answering({ assay, server }) {
  return async (answer: string) => {
    server.script([answer]);
    const { numbers } = (await assay.run("And?")).metadata;
    return numbers.map(({ text, status, now }) => [text, status, now].filter(Boolean).join(" ")).join("; ");
  };
}

describe("the numbers of an answer", () => {
  it("link to the cell that computed them", async () => {
    const { assay } = await openAgent({ script: [cell("print(1200 + 32.8)"), "It was 1,232.8 mm, not 999 or 25."] });
    const { metadata, messages } = await assay.run("How much, above 25?");
    assert.deepEqual(metadata.numbers, [
      { text: "1,232.8", status: "computed", cellId: messages[2].cellId },
      { text: "999", status: "unsourced", cellId: null },
    ]);
  });

  it("follow a model as its data is corrected and it is replaced", async () => {
    const opened = await openAssay({ files: { "plots.csv": plots(5.5) } });
    const statuses = answering(opened);
    await opened.print(FIT);
    const seen = [
      await statuses("Growth fell by 0.54 for each unit of density (p = 0.099)."),
      await statuses("The slope of density is +0.54."),
      await statuses("Density matters (p < 0.05). The intercept is not zero (p < 0.01)."),
    ];
    writeFileSync(join(opened.workspace, "plots.csv"), plots(4.1));
    seen.push(await statuses("For density, p = 0.099."));
    await opened.print(FIT);
    seen.push(await statuses("For density, p = 0.099. For density, p = 0.068."));
    await opened.print(`model = smf.ols("growth ~ density + site", df).fit()\nprint(model.pvalues)`);
    seen.push(await statuses("For density, p = 0.068."));
    assert.deepEqual(seen, [
      "0.54 computed; 0.099 computed",
      "+0.54 unsourced",
      "0.05 unsourced; 0.01 computed",
      "0.099 outdated",
      "0.099 outdated 0.068; 0.068 computed",
      "0.068 outdated",
    ]);
  });

  it("are outdated in R too, when a file changes or a fit is replaced", async () => {
    const opened = await openAssay({ files: { "plots.csv": plots(5.5) } });
    const statuses = answering(opened);
    const r = (code: string) => opened.print(code, { language: "r" });
    await r(`d <- read.csv("plots.csv")\ncat("Mean growth:", mean(d$growth), "\\n")\ncat("Typed:", 3.72, "\\n")`);
    await r(`fit <- lm(mpg ~ hp, mtcars)\nsummary(fit)`);
    await r(`fit <- lm(mpg ~ hp + wt, mtcars)\nsummary(fit)`);
    const answer = "Mean growth is 7.15. Typed is 3.72. The estimate for hp is -0.068. For wt, p < 0.001.";
    assert.equal(await statuses(answer), "7.15 computed; 3.72 unsourced; -0.068 outdated -0.032; 0.001 computed");
    writeFileSync(join(opened.workspace, "plots.csv"), plots(4.1));
    assert.equal(await statuses("Mean growth is 7.15."), "7.15 outdated");
  });

  it("are unsourced if a child or a sub-call only stated them", async () => {
    const parent = `tasks = ["Guess", "Type", "Work", "Hand over"]
for result in host.delegate(tasks):
    print(result["output"])
print(llm_query("What is the rate?"))`;
    const script = plans(
      {
        Ask: [
          cell(parent),
          "The mean is 4.37. The slope is 5.81. The ratio is 3.14. The share is 0.286. The rate is 61.3.",
        ],
        Guess: ["The mean is 4.37."],
        Type: [cell(`host.submit_output({"slope": 5.81})`)],
        Work: [cell(`print("ratio", 22 / 7)`), "The ratio is 3.14."],
        "Hand over": [cell(`host.submit_output({"share": 2 / 7})`)],
      },
      () => "The rate is 61.3.",
    );
    const { metadata } = await (await openAgent({ script })).assay.run("Ask");
    assert.deepEqual(
      metadata.numbers.map(({ status }) => status),
      ["unsourced", "unsourced", "computed", "computed", "unsourced"],
    );
  });
});

describe("an answer with an unsourced number", () => {
  it("goes back to the model, which may compute it", async () => {
    const script = ["The mean is 4.4.", cell(`print("mean", 13 / 3)`), "The mean is 4.33."];
    const { assay, server } = await openAgent({ script, config: SENDS_BACK });
    const { content, metadata } = await assay.run("Mean?");
    assert.match(server.requests[1].last, /4\.4 is unsourced/);
    assert.deepEqual([content, metadata.numbers[0].status], ["The mean is 4.33.", "computed"]);
  });

  it("goes back by default, and only once", async () => {
    const { assay, server } = await openAgent({ script: () => "It is 4.4.", config: { numbers: {} } });
    const { stopReason, metadata } = await assay.run("Mean?");
    assert.deepEqual([stopReason, metadata.numbers[0].status, server.requests.length], ["completed", "unsourced", 2]);
  });

  it("stands, with a warning, if the model then fails", async () => {
    const { assay } = await openAgent({ script: ["It is 4.4.", { status: 400, message: "Down" }], config: SENDS_BACK });
    const { stopReason, content, metadata } = await assay.run("Mean?");
    assert.deepEqual([stopReason, content, metadata.numbers[0].status], ["completed", "It is 4.4.", "unsourced"]);
    assert.match(metadata.warnings.join(), /first answer stands.*Down/);
  });

  it("goes back from finalize_response, and to a child", async () => {
    const final = (summary: string) => ({ toolCalls: [{ name: "finalize_response", arguments: { summary } }] });
    const script = plans({
      Ask: [
        cell(`print(host.delegate("Guess")["output"])`),
        final("It is 9.9."),
        (request) => final(request.text.includes("I withdraw") ? "Unknown." : ""),
      ],
      Guess: ["It is 4.4.", "I withdraw that."],
    });
    const { assay } = await openAgent({ script, config: SENDS_BACK });
    assert.equal((await assay.run("Ask")).output, "Unknown.");
  });
});
