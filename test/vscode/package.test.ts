import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { readManifest } from "../../scripts/dist.mjs";
import "../support/built";
import { assertComplete, assertLoadInNode, lazyModulesOf, LOAD_ALL } from "../support/packages";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { openVSCode, type VSCodeWindow } from "../support/vscode";
import { eventually } from "../support/waiting";

describe("the installed VSIX", () => {
  const manifest = readManifest();
  let window: VSCodeWindow;
  let installed: string;

  before(async () => {
    // The other windows have the addon. This one is as VS Code's snap, where that does not load.
    window = await openVSCode({ settings: { "assay.approval": "auto" }, env: { ASSAY_SQLITE: "node:sqlite" } });
    installed = await window.evaluate(({ vscode }) => vscode.extensions.getExtension("assay.assay")!.extensionPath);
  });
  after(() => window?.close());

  it("holds the workers whole, and nothing of the tests'", () => assertComplete(installed));

  it("loads every module that the extension loads late", async () => {
    const faults = await window.evaluate(
      (_, loadAll, base, modules) => new Function(`return ${loadAll}`)()(base, modules),
      LOAD_ALL,
      `${pathToFileURL(installed).href}/dist`,
      lazyModulesOf(manifest, /^extension\.js$/),
    );
    assert.deepEqual(faults, []);
  });

  it("loads every module that its SDK and its command load late", () => assertLoadInNode(installed, manifest));

  it("loads every module that the pages load late, under their security policy", async () => {
    await window.openChat();
    const page = window.chat.locator("html");
    await page.evaluate(
      (html, [loadAll, modules]) => {
        const { nonce, src } = html.querySelector<HTMLScriptElement>("script[type=module][src]")!;
        const base = JSON.stringify(src.replace(/\/webview\/[^/]+$/, ""));
        const text = `document.documentElement.dataset.faults = JSON.stringify(await (${loadAll})(${base}, ${modules}))`;
        html.append(Object.assign(document.createElement("script"), { type: "module", nonce, text }));
      },
      [LOAD_ALL, JSON.stringify(lazyModulesOf(manifest, /^webview\//))],
    );
    assert.equal(await eventually(() => page.getAttribute("data-faults")), "[]");
  });

  it("keeps a session in the editor's own SQLite", async () => {
    await window.evaluate(async ({ assay }, python) => {
      await assay.environments.use(python);
      await assay.execute("open('a.txt', 'w').write('kept')");
    }, SCIENCE_PYTHON);
    await window.reload();
    const record = await window.evaluate(({ assay }) => assay.provenance.of("a.txt"));
    assert.match(record?.code ?? "", /kept/);
  });
});
