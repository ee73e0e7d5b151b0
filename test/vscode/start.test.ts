import assert from "node:assert/strict";
import { join } from "node:path";
import { execa } from "execa";
import { chromium, type Browser } from "playwright-core";
import { findChromium } from "../../scripts/setup/programs.mjs";
import { temporaryFolder } from "../support/folders";
import { describeNeeding } from "../support/needs";
import { REPOSITORY } from "../support/toolchain";
import { eventually } from "../support/waiting";

/** Saves a key as Assay does, unless there is one, and says which in the status bar. */
const KEEPER = `exports.activate = async ({ secrets }) => {
  const saved = await secrets.get("key");
  if (!saved) await secrets.store("key", "made-up");
  require("vscode").window.setStatusBarMessage(saved ? "key found: " + saved : "key saved");
};`;

// Elsewhere it opens the desktop editor, which keeps keys with the system.
describeNeeding(["Linux"], "npm start, without a desktop", () => {
  const manifest = { name: "keeper", publisher: "test", version: "1.0.0", engines: { vscode: "^1.106.0" } };
  const profile = temporaryFolder({
    "extensions/keeper/package.json": JSON.stringify({ ...manifest, main: "main.js", activationEvents: ["*"] }),
    "extensions/keeper/main.js": KEEPER,
  });
  const start = () =>
    execa(process.execPath, [join(REPOSITORY, "scripts", "start.mjs")], {
      env: {
        ASSAY_PROFILE: profile,
        ASSAY_HOME: join(profile, "home"),
        DISPLAY: "",
        WAYLAND_DISPLAY: "",
        PORT: undefined,
      },
      reject: false,
      timeout: 280_000,
    });
  let browser: Browser;

  before(async () => (browser = await chromium.launch({ executablePath: findChromium() })));
  after(() => browser?.close());

  it("keeps a saved key across Ctrl+C, and refuses to move to another address unasked", async () => {
    const context = await browser.newContext();
    for (const expected of ["key saved", "key found: made-up"]) {
      const server = start();
      try {
        let printed = "";
        server.stdout.on("data", (text) => (printed += text));
        const [, url, password] = await eventually(() => /is at (\S+)\nPassword: (\S+)/.exec(printed));
        await context.request.post(`${url}login`, { form: { password } });
        const page = await context.newPage();
        await page.goto(url);
        assert.equal(
          (await eventually(async () => (await page.getByText(/^key (saved|found)/).allInnerTexts())[0])).trim(),
          expected,
        );
        await eventually(() => page.evaluate(() => localStorage.getItem("secrets.provider")));
        await page.close();
        if (expected !== "key saved") assert.match((await start()).stderr, /Port \d+ cannot be used.*set PORT/);
      } finally {
        server.kill("SIGINT");
        await server;
      }
    }
  });
});
