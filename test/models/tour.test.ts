import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { TOUR_MODEL, type ModelMessage } from "../../src/protocol/model";
import { temporaryFolder } from "../support/folders";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { catalogOf, talkTo } from "./connect";

/** `-I -S` leaves Python nothing but its standard library. */
function runBare(code: string) {
  return execFileSync(SCIENCE_PYTHON, ["-I", "-S", "-c", code], { cwd: temporaryFolder(), encoding: "utf8" });
}

/** Plays the tour to its first reply without a cell. `edit` changes what the tour is told that a cell printed. */
async function play(edit = (output: string) => output) {
  const { ask } = talkTo(catalogOf({}).resolve({ model: TOUR_MODEL }));
  const messages: ModelMessage[] = [{ role: "user", text: "Take the tour" }];
  let program = "";
  let printed = "";
  for (;;) {
    const { text } = await ask({ messages });
    messages.push({ role: "assistant", text });
    const code = /```python\n(.*)```/s.exec(text)?.[1];
    if (!code) return { ask, messages, answer: text, program, printed };
    const output = runBare((program += code)).slice(printed.length);
    printed += output;
    messages.push({ role: "user", text: edit(output) });
  }
}

describe("the tour", () => {
  it("says that it is scripted, and finds the wettest year with the standard library alone", async () => {
    const { messages, answer, program } = await play();
    assert.match(messages[1]!.text, /^This is a scripted tour/);
    assert.match(answer, /2014 was the wettest year.*1232\.8 mm.*2012.*1226\.0 mm.*2013.*828\.0 mm/);
    const show = `from xml.etree.ElementTree import fromstring
for markup in YearTable()._repr_html_(), RainChart()._repr_svg_():
    print("shows", *fromstring(markup).itertext())`;
    assert.equal(runBare(program + show).match(/^shows.* 1232\.8 .* 1139\.2 /gm)?.length, 2);
  });

  it("has no number of its own", async () => {
    const { messages } = await play((output) => output.replace(/\d/g, "7"));
    const prose = messages.filter(({ role }) => role === "assistant").map(({ text }) => text.split("```")[0]);
    assert.deepEqual(new Set(prose.join().match(/\d/g)), new Set("7"));
  });

  it("stops when a cell did not run", async () => {
    assert.match((await play(() => "The user denied this cell.")).answer, /stops here/);
  });

  it("answers no question afterwards, but can be taken again", async () => {
    const { ask, messages } = await play();
    const say = async (text: string) => (await ask({ messages: [...messages, { role: "user", text }] })).text;
    assert.match(await say("And the warmest?"), /cannot answer questions/);
    assert.equal(await say("tour"), messages[1]!.text);
  });
});
