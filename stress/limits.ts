import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { openAgent, plans } from "../test/support/agents";
import { temporaryFolder } from "../test/support/folders";
import { cell, deltaEvent, type Responder } from "../test/support/model-server";
import { launchHost } from "./site";

const HEAP_MB = 192;
const TIMEOUT_MS = 20_000;

const configs = temporaryFolder({ "huge.json": "", "deep.json": "[".repeat(500_000) });
truncateSync(join(configs, "huge.json"), 5e9);

const forever =
  (piece: (index: number) => string): Responder =>
  () => ({
    sse: (function* () {
      for (let index = 0; ; index++) yield piece(index);
    })(),
  });
const tool = (name: string, args: object) => [
  { toolCalls: [{ name, arguments: args }] },
  ({ last }: { last: string }) => last,
];
const script = plans({
  "Endless text": [forever(() => deltaEvent({ content: "word ".repeat(10_000) }))],
  "Endless calls": [
    forever((index) =>
      deltaEvent({ tool_calls: [{ index, id: `c${index}`, function: { name: "grep", arguments: "{}" } }] }),
    ),
  ],
  "Write much": tool("write_file", { path: "out.txt", content: "x".repeat(3e6) }),
  "Read much": tool("read_file", { path: "huge.ipynb" }),
  Deeper: [cell("print(rlm_query('Deeper'))"), ({ last }) => last],
});

const executed = (code: string) =>
  `assay.execute(${JSON.stringify(code)}).then(({ error, stdout }) => error?.message ?? stdout)`;
const answered = (message: string) => `assay.run("${message}").then(({ content }) => content)`;

const CASES: [title: string, expression: string, expected: RegExp][] = [
  ["a config of 5 GB", `open(${JSON.stringify(join(configs, "huge.json"))})`, /1 MB/],
  ["a config nested 500,000 deep", `open(${JSON.stringify(join(configs, "deep.json"))})`, /64/],
  ["an image of 5 GB", `assay.run("Look", { media: ["huge.png"] })`, /20 MB/],
  [
    "an import nested 100,000 deep",
    `assay.sessions.ingest("a", [{ role: "user", content: Array(1e5).fill().reduce((a) => [a], []) }])`,
    /JSON/,
  ],
  ["a reply that never ends", answered("Endless text"), /characters|too long/],
  ["tool calls that never end", answered("Endless calls"), /tool calls/],
  ["a write of 3 MB", answered("Write much"), /2000000 characters/],
  ["a notebook of 5 GB", answered("Read much"), /too large to show/],
  ["a million children", executed("host.delegate(['x'] * 10**6)"), /childrenPerCall/],
  ["children without end", answered("Deeper"), /limits\.depth/],
  ["ten million sub-calls in a batch", executed("llm_query_batched(['x'] * 10**7)"), /too many|too large/],
  ["a host call of 300 MB", executed("host.llm('x' * (3 * 10**8))"), /too large|MB/],
  ["500 MB of output", executed("for _ in range(500): print('x' * 10**6)"), /omitted/],
  ["a value of 500 MB", `assay.execute("'x' * (5 * 10**8)").then(({ value }) => value)`, /omitted/],
  ["an exception of 500 MB", executed("raise ValueError('x' * (5 * 10**8))"), /omitted/],
  ["100,000 displays", `assay.execute("for i in range(10**5): display(i)").then(({ note }) => note)`, /display/],
];

describe(`input past a limit, with a heap of ${HEAP_MB} MB`, () => {
  for (const [title, expression, expected] of CASES) {
    it(`refuses or cuts ${title}, and the session goes on`, async () => {
      const site = await openAgent({ script, files: { "huge.png": "", "huge.ipynb": "{".repeat(10_000) } });
      for (const name of ["huge.png", "huge.ipynb"]) truncateSync(join(site.workspace, name), 5e9);
      const program = `
        const assay = await open();
        const said = String(await ${expression}.catch((error) => error.message));
        report([said.replace(/x{50,}/g, "x").slice(0, 5000), (await assay.execute("6 * 7")).value]);
        await assay.close();`;
      const host = launchHost(site, program, { nodeFlags: [`--max-old-space-size=${HEAP_MB}`] });
      const timer = setTimeout(host.kill, TIMEOUT_MS);
      const code = await host.ended.finally(() => clearTimeout(timer));
      assert.equal(code, 0, `The host ran out of memory, or took over ${TIMEOUT_MS / 1000} s.`);
      assert.match(host.reports[0][0], expected);
      assert.equal(host.reports[0][1], "42");
    });
  }
});
