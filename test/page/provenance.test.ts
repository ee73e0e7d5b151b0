import * as fc from "fast-check";
import assert from "node:assert/strict";
import type { ProvenanceRecord } from "../../src/protocol/artifact";
import type { Lineage, LineageNode } from "../../src/protocol/lineage";
import type {
  Details,
  FromProvenancePage,
  Inquiry,
  Preview,
  ToProvenancePage,
} from "../../src/protocol/provenance-page";
import type { Reproduction } from "../../src/protocol/reproduction";
import { layOut } from "../../src/webview/provenance/layout";
import { assertAccessible, openPage, THEMES, type PageOptions } from "../support/page";
import { realDisplays } from "./displays";

const HASH = "ab".repeat(32);

function cellNode(id: string, code = id): LineageNode {
  return { id, type: "cell", cellId: id, sessionKey: "s", agentId: "a", language: "python", status: "ok", code };
}

function fileNode(path: string, version: number | null): LineageNode {
  return { id: path, type: "file", path, sha256: HASH, version };
}

function lineage(nodes: LineageNode[], ...edges: string[]): Lineage {
  const parsed = edges.map((edge) => edge.split(" ")).map(([from, kind, to]) => ({ from, kind, to }));
  return { nodes, edges: parsed as Lineage["edges"], omitted: { cells: 0, inputs: 0 } };
}

const DETAILS: Details = {
  name: "rain.png",
  size: "12.0 kB",
  versions: [2, 1].map((version) => ({ version, createdAt: "2026-03-01T10:00:00Z" })),
  sessionTitle: "Rain in Seattle",
  childName: null,
  generation: null,
  rows: [],
  lineage: lineage(
    [
      fileNode("raw.csv", null),
      cellNode("load", "import pandas as pd\ndf = pd.read_csv('raw.csv')"),
      cellNode("sum", "df.sum().to_csv('sums.csv')"),
      fileNode("sums.csv", 3),
      cellNode("plot", "pd.read_csv('sums.csv').plot()"),
      fileNode("out/rain.png", 2),
    ],
    ...["raw.csv read load", "load variables sum", "sum wrote sums.csv", "sums.csv read plot"],
    ...["load variables plot", "plot wrote out/rain.png"],
  ),
  record: {
    ...{ path: "out/rain.png", version: 2, sha256: HASH, kind: "file", attribution: "inferred", bytes: 12_000 },
    ...{ content: "stored", sessionKey: "s", agentId: "a", cellId: "plot", generationId: "g", code: "" },
    createdAt: "2026-03-01T10:00:00Z",
    state: "stale",
    reasons: [
      { kind: "modified", paths: ["sums.csv", "out/rain.png"] },
      { kind: "deleted", paths: ["raw.csv", "sums.csv", "out/rain.png"] },
    ],
    stale: true,
    changes: [
      { path: "sums.csv", change: "modified" },
      { path: "raw.csv", change: "deleted" },
    ],
    inputs: [{ path: "sums.csv", sha256: HASH }],
    inputsMayBeMissing: true,
    findings: [],
    notes: ["The kernel did not see this write."],
    environment: {
      ...{ interpreter: "/work/.venv/bin/python", environmentName: ".venv", environmentRoot: "/work/.venv" },
      ...{ runtime: "python", version: "3.12.4", platform: "Linux", gitCommit: null, provenance: "recorded" },
      packages: { pandas: "2.2.0", numpy: "2.0.1" },
      condaPackages: {},
    },
  },
};

const DOUBT = "A subprocess ran, whose reads cannot be seen.";
const UNKNOWN: Partial<ProvenanceRecord> = {
  ...{ state: "unknown", stale: false, changes: [], notes: [`Inputs may be missing: ${DOUBT}`] },
  reasons: [{ kind: "unknown", paths: ["out/rain.png"], detail: DOUBT }],
};

const withRecord = (parts: Partial<ProvenanceRecord>): Details => ({
  ...DETAILS,
  record: { ...DETAILS.record, ...parts },
});

const PLAN = {
  cells: [{ cellId: "plot", language: "python" as const, code: "plot()  # once" }],
  otherCells: [{ cellId: "mail", language: "python" as const, code: "send_mail()" }],
  warnings: ["These cells used the network, and would again."],
};

async function picture(): Promise<Preview> {
  return { kind: "picture", url: `data:image/png;base64,${(await realDisplays()).figure["image/png"]}` };
}

async function verdict(parts: Partial<Reproduction>): Promise<Inquiry> {
  const files = { recordedFile: null, replayedFile: null };
  const result: Reproduction = {
    verdict: "different",
    cells: ["plot"],
    scope: "slice",
    error: null,
    warnings: [],
    differences: [],
    ...files,
    ...parts,
  };
  const preview = await picture();
  const sides = result.verdict === "different" ? ["Recorded", "Replayed"].map((label) => ({ label, preview })) : [];
  return {
    kind: "verdict",
    result,
    environment: ".venv",
    comparison: { differences: result.differences, sides, diffable: true },
  };
}

async function openProvenance(details = DETAILS, options: PageOptions = {}) {
  const open = await openPage<ToProvenancePage, FromProvenancePage>("provenance", { width: 1000, ...options });
  await open.send({ type: "details", details }, { type: "preview", preview: await picture() });
  return open;
}

describe("the provenance page", () => {
  it("counts the rows at each step, marks one that was not seen, and shows the findings", async () => {
    const step = { cellId: "load", line: 2, unseen: false, detail: null, path: null, times: 1 };
    const rows = [
      { ...step, operation: "read", before: null, after: 1461, path: "<i>raw</i>.csv" },
      { ...step, operation: "filter", before: 1461, after: 623 },
      { ...step, operation: "query", before: null, after: null, unseen: true, cellId: "sum" },
    ];
    const finding = { id: "f", kind: "sentinel" as const, cellId: "load", line: 2, dismissed: false };
    const open = await openProvenance({ ...withRecord({ findings: [{ ...finding, message: "It has -999." }] }), rows });
    const lines = await open.page.locator(".row-steps tbody tr").allInnerTexts();
    assert.deepEqual(
      lines.map((line) => line.replace(/\s+/g, " ")),
      [
        "Read <i>raw</i>.csv 1,461 Cell 1, line 2",
        "Filter df = pd.read_csv('raw.csv') 623 −838 Cell 1, line 2",
        "Query unseen Cell 2, line 2",
      ],
    );
    await assertAccessible(open.page);
    await open.button("Cell 2, line 2").click();
    await open.button("Dismiss finding").click();
    assert.deepEqual(await open.posted(), [
      { type: "reveal-cell", cellId: "sum" },
      { type: "dismiss-finding", id: "f", dismissed: true },
    ]);
  });

  it("lets a replay write outside the workspace only when the box is ticked", async () => {
    const open = await openProvenance();
    await open.send({ type: "inquiry", inquiry: { kind: "plan", plan: PLAN, environment: ".venv" } });
    await open.button(/^Run /).click();
    await open.page.getByRole("checkbox", { name: /outside the workspace/ }).check();
    await open.button(/^Run /).click();
    assert.deepEqual(await open.posted(), [{ type: "confirm" }, { type: "confirm", allowOutsideWrites: true }]);
  });

  it("shows a chosen cell's code, and opens the files of its graph", async () => {
    const open = await openProvenance();
    const code = open.page.getByRole("region", { name: "Code" });
    assert.match(await code.innerText(), /Cell 3 made rain\.png[^]*plot\(\)/);
    await open.button(/^Cell 1 /).press("Enter");
    assert.match(await code.innerText(), /import pandas/);
    for (const name of ["Show in chat", "raw.csv", "sums.csv v3", "rain.png v2"]) await open.button(name).click();
    assert.deepEqual(await open.posted(), [
      { type: "reveal-cell", cellId: "load" },
      { type: "open-input", path: "raw.csv", version: null },
      { type: "open-input", path: "sums.csv", version: 3 },
      { type: "command", command: "openArtifact" },
    ]);
  });

  it("says why it is stale, how sure the record is, and filters the packages", async () => {
    const { page } = await openProvenance();
    assert.match(
      await page.locator("main").innerText(),
      /Stale\s+sums\.csv changed → out\/rain\.png\s+raw\.csv was deleted → sums\.csv → out\/rain\.png[^]*Inferred[^]*may be incomplete/,
    );
    await page.getByRole("textbox", { name: "Filter packages" }).fill("PAN");
    assert.deepEqual(await page.getByRole("cell").allInnerTexts(), ["pandas", "2.2.0"]);
  });

  it("gives each state a word and a shape of its own", async () => {
    const open = await openProvenance();
    const tag = open.page.locator(".title .tag");
    const [words, shapes] = [[] as string[], new Set()];
    for (const state of ["current", "stale", "edited", "missing", "unknown"] as const) {
      await open.send({ type: "details", details: withRecord({ state }) });
      words.push(await tag.innerText());
      shapes.add(await tag.locator(".codicon").evaluate((icon) => getComputedStyle(icon, "::before").content));
    }
    assert.deepEqual([words, shapes.size], [["Up to date", "Stale", "Edited", "Missing", "Unknown"], 5]);
  });

  it("says once, beside the mark, why a state is unknown", async () => {
    const { page } = await openProvenance(withRecord(UNKNOWN));
    assert.match(await page.locator("main > header").innerText(), /Unknown\s+A subprocess ran/);
    const text = await page.locator("main").innerText();
    assert.equal(text.split(DOUBT).length, 2);
    assert.doesNotMatch(text, /Up to date|may be missing|may be incomplete/);
  });

  it("names the author of a version that no code made, and shows no inputs or environment for it", async () => {
    const open = await openProvenance(withRecord({ cellId: null, attribution: "observed" }));
    assert.match(await open.page.locator("main").innerText(), /Written by\s+The model, with a file tool/);
    assert.equal(await open.page.getByRole("region", { name: /Inputs|Environment/ }).count(), 0);
    await open.send({ type: "details", details: withRecord({ cellId: null, sessionKey: null }) });
    assert.match(await open.page.locator("main").innerText(), /Written by\s+You, or/);
  });

  it("lists what was made from a raw file, each with its state", async () => {
    const open = await openPage<ToProvenancePage, FromProvenancePage>("provenance", { width: 320 });
    const dependents = [withRecord({ path: "sums.csv", ...UNKNOWN }).record, DETAILS.record];
    await open.send({ type: "source", path: "raw.csv", dependents });
    assert.match(
      await open.page.locator("main").innerText(),
      /raw\.csv[^]*sums\.csv\s+Unknown: A subprocess ran[^]*out\/rain\.png\s+Stale: sums\.csv changed/,
    );
    await assertAccessible(open.page);
    assert.equal(await open.page.evaluate("document.documentElement.scrollWidth"), 320);
    await open.button("sums.csv").click();
    assert.deepEqual(await open.posted(), [{ type: "open-input", path: "sums.csv", version: 2 }]);
  });

  it("shows an environment as assumed, and cannot reproduce, where no cell wrote the file", async () => {
    const environment = { ...DETAILS.record.environment, provenance: "assumed" } as const;
    const open = await openProvenance({ ...DETAILS, record: { ...DETAILS.record, cellId: null, environment } });
    await open.page.getByText("Assumed").waitFor();
    assert.ok(await open.button("Reproduce").isDisabled());
  });

  it("asks before a replay, shows its progress, and offers a way on after a failure", async () => {
    const open = await openProvenance();
    const show = (inquiry: Inquiry) => open.send({ type: "inquiry", inquiry });
    const panel = open.page.locator(".inquiry");
    await show({ kind: "plan", plan: PLAN, environment: ".venv" });
    assert.match(await panel.innerText(), /used the network[^]*plot\(\)/);
    await panel.getByText("1 more cell").click();
    await panel.getByText("send_mail()").waitFor();
    await open.button("Run 1 cell").click();
    await show({ kind: "replay", plan: PLAN, progress: { scope: "history", cellId: "load", done: 3, total: 9 } });
    assert.match(await panel.innerText(), /whole history[^]*Cell 4 of 9/);
    await open.button("Cancel").click();
    await show(await verdict({ verdict: "failed", error: "The recorded environment is missing." }));
    assert.match(await panel.innerText(), /Failed\s+The recorded environment is missing/);
    await open.button("Use another environment").click();
    assert.deepEqual(await open.posted(), [{ type: "confirm" }, { type: "dismiss" }, { type: "choose-environment" }]);
  });

  it("previews a chart, and keeps markup in a file's name and contents as text", async () => {
    const markup = '<img src="x" onerror="ran = 1">';
    const open = await openProvenance({ ...DETAILS, name: markup, record: { ...DETAILS.record, path: markup } });
    await open.send({ type: "preview", preview: { kind: "text", text: markup, language: "html", partial: false } });
    assert.equal(await open.page.getByRole("heading", { level: 1 }).innerText(), markup);
    assert.equal(await open.page.locator("img").count(), 0);
    const [json = ""] = Object.values((await realDisplays()).vegaLite);
    await open.send({ type: "preview", preview: { kind: "chart", spec: { library: "vega-lite", json } } });
    await open.page.locator(".chart .mark-rect").waitFor();
  });

  for (const [index, theme] of THEMES.entries()) {
    const width = index % 2 ? 320 : 1000;
    it(`has no serious violation in the ${theme} theme, and fits in ${width} pixels`, async () => {
      const open = await openProvenance(DETAILS, { theme, width, height: 2800 });
      const differences = [
        { kind: "package", path: "pandas", detail: "pandas 2.2.0 became 2.3.0." },
        { kind: "text", path: "out/rain.png", detail: "@@ line 1 @@\n-old\n+new" },
      ] as const;
      for (const inquiry of [
        { kind: "plan", plan: PLAN, environment: ".venv" } as const,
        await verdict({ differences: [...differences] }),
      ]) {
        await open.send({ type: "inquiry", inquiry });
        await assertAccessible(open.page);
        assert.equal(await open.page.evaluate("document.documentElement.scrollWidth"), width);
      }
      const [left, right] = await Promise.all(
        ["Recorded", "Replayed"].map((name) => open.page.getByRole("img", { name }).boundingBox()),
      );
      assert.equal(left!.y === right!.y, width === 1000);
    });
  }
});

describe("the lineage graph's layout", () => {
  it("leaves out an edge that a chain of cells implies", () => {
    const graph = lineage(
      ["a", "b", "c"].map((id) => cellNode(id)),
      "a variables b",
      "b variables c",
      "a variables c",
    );
    assert.deepEqual(
      layOut(graph).edges.map(({ from, to }) => from + to),
      ["ab", "bc"],
    );
  });

  it("puts sources above what they made, inside the frame, with no two nodes overlapping", async () => {
    const pairs = fc.uniqueArray(fc.tuple(fc.nat(11), fc.nat(11)), { maxLength: 25, selector: String });
    await fc.assert(
      fc.property(pairs, (pairs) => {
        const cells = Array.from({ length: 12 }, (_, index) => cellNode(String(index)));
        const edges = pairs.filter(([from, to]) => from < to).map(([from, to]) => `${from} variables ${to}`);
        const { nodes, width, height } = layOut(lineage(cells, ...edges));
        for (const [from, to] of pairs) assert.ok(from >= to || nodes[from]!.y + nodes[from]!.height < nodes[to]!.y);
        for (const a of nodes) {
          assert.ok(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height);
          const over = nodes.filter((b) => Math.abs(a.x - b.x) < a.width && Math.abs(a.y - b.y) < a.height);
          assert.deepEqual(over, [a]);
        }
      }),
      { seed: 1, numRuns: 30 },
    );
  });
});
