import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { loadConfig } from "../../src/core/config/load";
import { ConfigLoadError } from "../../src/core/config/load-error";
import { parseConfig } from "../../src/core/config/parse";
import { updateConfig } from "../../src/core/config/update";
import { temporaryFolder } from "../support/folders";
import { seeded } from "../support/seeded";

const SAMPLE = {
  providers: { lab: { apiKey: "${KEY}", apiBase: "http://127.0.0.1:8000/v1", extraBody: { a: [1] } } },
  modelPresets: { fast: { provider: "lab", model: "qwen", contextWindowTokens: 32768 } },
  agents: { defaults: { maxTurns: 9, approval: "ask" } },
  tools: { mcpServers: { docs: { command: "docs", args: ["x"] } }, dataFolders: ["raw"] },
  launchers: { gpu: { type: "ssh", host: "gpu1" } },
  limits: { depth: 2, liveKernels: 3 },
};
const TOKENS = JSON.stringify(SAMPLE).match(/"[^"]*"|\d+|./g)!;
const FILLERS = ["", " ", "\n", "\r\n", "\t", "/* , } */", '// "a": {\n', "\n\n  "];

const parse = (text: string) => parseConfig(text, "/config.json", { KEY: "k" }).config;
const layouts = fc
  .array(fc.constantFrom(...FILLERS), { minLength: TOKENS.length, maxLength: TOKENS.length })
  .map((fillers) => TOKENS.map((token, index) => token + fillers[index]).join(""));

function loadsOrExplains(text: string) {
  try {
    parse(text);
  } catch (error) {
    if (!(error instanceof ConfigLoadError)) throw error;
    assert.match(error.message, /^\/config\.json/);
  }
}

describe("the config under a seeded fuzz", () => {
  it("loads or explains any damage to its text", async () => {
    const junk = fc.oneof(fc.string({ unit: "binary", maxLength: 4 }), fc.constantFrom(...TOKENS, "/*", "\\", "1e999"));
    const edits = fc.array(fc.tuple(fc.nat(TOKENS.length), fc.nat(3), junk), { maxLength: 4 });
    const property = fc.property(edits, (changes) =>
      loadsOrExplains(changes.reduce((tokens, [at, cut, put]) => tokens.toSpliced(at, cut, put), TOKENS).join("")),
    );
    await fc.assert(property, seeded(2000));
  });

  it("loads or explains any value in any place, under any key", async () => {
    const scalars = TOKENS.flatMap((token, index) => (/^["\d]/.test(token) ? [index] : []));
    const value = fc.oneof(fc.json(), fc.constantFrom('"constructor"', '"__proto__"', '"toString"', '"\\u0000"'));
    const property = fc.property(fc.constantFrom(...scalars), value, (at, json) =>
      loadsOrExplains(TOKENS.with(at, json).join("")),
    );
    await fc.assert(property, seeded(2000));
  });

  it("reads every layout alike", async () => {
    const expected = parse(JSON.stringify(SAMPLE));
    const property = fc.property(layouts, (text) => assert.deepEqual(parse(text), expected));
    await fc.assert(property, seeded(200));
  });

  it("changes one field and no other, and keeps every comment, in every layout", async () => {
    const path = join(temporaryFolder(), "config.json");
    const field = fc.constantFrom("depth", "liveKernels", "treeTokens");
    const value = fc.option(fc.integer({ min: 1, max: 99 }), { nil: undefined, freq: 2 });
    const comments = (text: string) => text.match(/\/\* , \} \*\/|\/\/ "a": \{/g)?.length;
    const property = fc.asyncProperty(layouts, field, value, async (text, key, number) => {
      writeFileSync(path, text);
      await updateConfig(path, ["limits", key], number);
      const expected = JSON.stringify({ ...SAMPLE, limits: { ...SAMPLE.limits, [key]: number } });
      assert.deepEqual((await loadConfig(path, { KEY: "k" })).config, parseConfig(expected, path, { KEY: "k" }).config);
      assert.equal(comments(readFileSync(path, "utf8")), comments(text));
    });
    await fc.assert(property, seeded(100));
  });
});
