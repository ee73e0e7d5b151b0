import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { temporaryFolder } from "../support/folders";
import { ModelServer } from "../support/model-server";
import { describeNeeding } from "../support/needs";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";
import { closeRepositories, Repository } from "../travel/repository";
import { ANALYSIS, DATA, FIT, JOIN, plots } from "./field-study";

const RESULTS = ["clean.csv", "figure1.png", "figure2.png", "figure3.png"];

/** What plain Python makes of the data, without Assay. */
function pValue({ corrected }: { corrected: boolean }) {
  const code = `${JOIN}\n${FIT}\nprint(f"{fit.pvalues.density:.3f}", end="")`;
  const cwd = temporaryFolder({ ...DATA, "plots.csv": plots({ corrected }) });
  return execFileSync(SCIENCE_PYTHON, ["-c", code], { cwd, encoding: "utf8" }).split("\n").at(-1)!;
}

function manuscript(p: string) {
  return `# Density and biomass\n\nAs in 2019, we tested the effect of density (p = ${p}).\n\n![](figure1.png)\n`;
}

/** From the first analysis to a reviewer's clone, in one window. `check` is what the reviewer does with it. */
export function describePaperLife(title: string, check: (clone: Repository) => Promise<void>) {
  describeNeeding(["git"], title, () => {
    let server: ModelServer;
    let window: VSCodeWindow;
    let origin: Repository;
    let [old, now] = ["", ""];

    before(async () => {
      [old, now] = [pValue({ corrected: false }), pValue({ corrected: true })];
      assert.ok(Number(now) < 0.05 && Number(old) > 0.05, `${old} → ${now}`);
      origin = await Repository.create(DATA);
      server = await ModelServer.start(ANALYSIS);
      const { workspace } = origin.project;
      window = await openVSCode({ workspace, config: server.config, settings: { "assay.approval": "auto" } });
    });
    afterEach(function () {
      return window.tidy(this);
    });
    after(() => Promise.all([window?.close(), server?.close(), closeRepositories()]));

    const states = () =>
      window.evaluate(async ({ assay }) =>
        Object.fromEntries(
          (await assay.provenance.artifacts({ kind: "file" })).map(({ path, state }) => [path, state]),
        ),
      );
    const all = (state: string) => Object.fromEntries(RESULTS.map((path) => [path, state]));
    const problems = () =>
      window.evaluate(({ vscode }) =>
        vscode.languages
          .getDiagnostics()
          .flatMap(([, found]) => found.filter(({ source }) => source === "Assay").map(({ message }) => message))
          .join("; "),
      );
    const goTo = (text: string) =>
      window.evaluate(
        async ({ vscode }, path, text) => {
          const document = await vscode.workspace.openTextDocument(path);
          const at = document.positionAt(document.getText().indexOf(text) + 1);
          await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at), preview: false });
        },
        origin.path("paper.md"),
        text,
      );

    it("is analysed and written", async () => {
      await window.selectEnvironment(SCIENCE_PYTHON, "science");
      await window.ask("Does density affect biomass? Make the figures.");
      await window.chat.getByText("The figures are ready.").waitFor();
      assert.deepEqual(await states(), all("current"));
      origin.write("paper.md", manuscript(old));
      await goTo(old);
      const hover = window.page.locator(".monaco-hover:visible", { hasText: `A cell computed ${old}` });
      // An editor that is still being laid out closes its hover.
      await eventually(async () => {
        await window.execute("editor.action.showHover");
        return hover.waitFor({ timeout: 5000 }).then(
          () => true,
          () => false,
        );
      }, "the number's hover");
      assert.equal(await problems(), "");
    });

    it("goes stale with a corrected file", async () => {
      writeFileSync(origin.path("plots.csv"), plots({ corrected: true }));
      await eventually(async () => (await problems()).includes(`${old} is outdated`));
      assert.deepEqual(await states(), all("stale"));
    });

    it("is refreshed without a model, and says what changed", async () => {
      const [asked, bars] = [server.requests.length, readFileSync(origin.path("figure2.png"))];
      await window.command("Assay: Refresh All Stale Results");
      const page = await window.panel("What Changed");
      const first = page.getByRole("region", { name: "Numbers" }).locator("tbody tr");
      await first.filter({ hasText: new RegExp(`^density.*${old}${now}crosses 0.05`) }).waitFor();
      assert.match(await first.first().innerText(), /crosses 0\.05/);
      for (const figure of ["figure1.png", "figure3.png"])
        for (const name of ["Before", "After"])
          await page.getByRole("article", { name: figure }).getByRole("img", { name }).waitFor();
      await page.getByRole("article", { name: "clean.csv" }).getByText("plot 17, density: 9.1 became 1.9").waitFor();
      await page.getByRole("region", { name: "Unchanged" }).getByText("figure2.png").waitFor();
      assert.deepEqual(await states(), all("current"));
      assert.deepEqual([server.requests.length, readFileSync(origin.path("figure2.png"))], [asked, bars]);
      const mark = (path: string) => window.chat.locator(".chip", { hasText: path }).getByRole("img");
      await mark("figure3.png").getByText("Replaced").waitFor();
      await eventually(async () => (await mark("figure2.png").getAttribute("aria-label")) === "Up to date");
      await window.chat.getByRole("img", { name: "The figure is now version 2." }).getByText("Replaced").waitFor();
      for (const kind of ["Light", "Dark"]) {
        await window.set("workbench.colorTheme", `Default ${kind} Modern`);
        await page.locator(`body.vscode-${kind.toLowerCase()}`).waitFor();
        await window.screenshot(`what-changed-${kind}`);
      }
    });

    it("gets the new number by the quick fix", async () => {
      await goTo(old);
      await eventually(async () => (await problems()) === `${old} is now ${now}`);
      await window.execute("editor.action.quickFix");
      await window.page.locator(".action-widget", { hasText: `Change ${old} to ${now}` }).waitFor();
      await window.page.keyboard.press("Enter");
      await eventually(async () => (await problems()) === "");
      await window.execute("workbench.action.files.save");
      assert.equal(origin.read("paper.md"), manuscript(now));
    });

    it("is committed, and holds in a clone", async () => {
      await window.command("Assay: Save Provenance for Git");
      await window.notification("The record in .assay/provenance describes").waitFor();
      origin.git("add", "--all");
      origin.git("commit", "--quiet", "--message", "Submit");
      const clone = await origin.clone();
      const numbers: { text: string; status: string }[] = await clone.json("check", "--strict", "paper.md");
      assert.deepEqual(
        numbers.map(({ text, status }) => [text, status]),
        [[now, "computed"]],
      );
      await check(clone);
      assert.equal(clone.git("status", "--porcelain"), "");
    });
  });
}

/** Gives what it said on the way. */
export async function assertVerified(clone: Repository, ...options: string[]) {
  const { exitCode, stdout, stderr } = await clone.assay("verify", "--approval", "auto", "--json", ...options);
  assert.equal(exitCode, 0, stdout + stderr);
  const files: { path: string; verdict: string }[] = JSON.parse(stdout).files;
  const verdicts = new Map(files.map(({ path, verdict }) => [path, verdict]));
  for (const path of RESULTS) assert.equal(verdicts.get(path), "identical", path);
  return stderr;
}
