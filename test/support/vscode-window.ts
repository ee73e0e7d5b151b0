import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Page } from "playwright-core";
import type * as vscode from "vscode";
import type { Assay } from "../../src/sdk";
import { REPOSITORY } from "./toolchain";
import type { ExtensionHost } from "./vscode-host";
import { eventually, TIMEOUT_MS } from "./waiting";

const SETTLE_MS = 200;
const MENU_MS = 5000;

/** A VS Code window, used as a person would. Locators wait by themselves: `await window.status("venv").waitFor()`. */
export class VSCodeWindow {
  readonly page: Page;
  readonly workspace: string;
  /** `ASSAY_HOME`. */
  readonly home: string;
  readonly #host: ExtensionHost;
  readonly #close: () => Promise<void>;

  constructor(parts: { page: Page; host: ExtensionHost; workspace: string; home: string; close(): Promise<void> }) {
    ({ page: this.page, workspace: this.workspace, home: this.home, host: this.#host, close: this.#close } = parts);
    this.page.setDefaultTimeout(TIMEOUT_MS);
  }

  /** Runs a function in the extension host. It cannot see the test's variables: pass them, as JSON. */
  evaluate<Args extends unknown[], Result>(
    action: (host: { vscode: typeof vscode; assay: Assay; activationMs: number | null }, ...args: Args) => Result,
    ...args: Args
  ): Promise<Awaited<Result>> {
    return this.#host.call(String(action), args);
  }

  /** Runs a command by its id and waits for its end, so it is not for one that asks something. */
  async execute(id: string, ...args: unknown[]) {
    await this.evaluate(
      async ({ vscode }, id, args) => void (await vscode.commands.executeCommand(id, ...args)),
      id,
      args,
    );
  }

  /** Runs a command from the palette, by its title: "Assay: New Session". */
  async command(title: string) {
    await this.execute("workbench.action.quickOpen", `>${title}`);
    await this.pick(title);
  }

  /** Chooses the first row of the quick pick that has this text. */
  async pick(text: string | RegExp) {
    await this.quickPickRow(text).click();
  }

  quickPickRow(text: string | RegExp) {
    return this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).filter({ visible: true }).first();
  }

  /** Answers the input box, or the file dialog, whose title or prompt has this text. */
  async enter(prompt: string | RegExp, text: string) {
    const input = this.page.locator(".quick-input-widget", { hasText: prompt }).locator(".quick-input-box input");
    // A file dialog writes its default path into the box, and is busy until it has.
    const busy = this.page.locator(".quick-input-widget .quick-input-progress.active");
    await eventually(async () => {
      await busy.waitFor({ state: "detached" });
      await input.fill(text);
      await setTimeout(SETTLE_MS);
      return (await busy.count()) === 0 && (await input.inputValue()) === text;
    });
    await input.press("Enter");
  }

  /** Presses a button of the modal dialog. */
  async confirm(button: string) {
    await this.page.locator(".monaco-dialog-box").getByRole("button", { name: button, exact: true }).click();
  }

  notification(text: string | RegExp) {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text }).first();
  }

  /** Assay's item in the status bar, when it has this text. */
  status(text: string | RegExp) {
    return this.page.locator('.statusbar-item[id="assay.assay.environment"]', { hasText: text });
  }

  /** A row of any tree in a side bar or the panel. */
  treeItem(text: string | RegExp) {
    return this.page.locator(".pane-body").getByRole("treeitem").filter({ hasText: text }).first();
  }

  /**
   * Chooses from the menu that `open` opens, and gives all that it offered. It is opened again if a late change of
   * focus closes it, or if it does not have the item yet.
   */
  async menu(item: string, open: () => Promise<unknown>) {
    const offered = await eventually(async () => {
      await open();
      try {
        await this.page.getByRole("menuitem", { name: item }).hover({ timeout: MENU_MS });
        return await this.page.getByRole("menuitem").allTextContents();
      } catch {
        await this.page.keyboard.press("Escape");
      }
    });
    await this.page.keyboard.press("Enter");
    return offered;
  }

  tab(title: string | RegExp) {
    return this.page.locator(".tabs-container .tab", { hasText: title }).first();
  }

  /** The chat page in the side bar. `openChat` shows it. */
  get chat() {
    return this.page
      .frameLocator('iframe.webview.ready[src*="extensionId=assay.assay"][src*="purpose=webviewView"]')
      .frameLocator("#active-frame");
  }

  async openChat() {
    await this.execute("assay.chat.focus");
    await this.chat.locator("#root > *").first().waitFor({ state: "attached" });
    return this.chat;
  }

  /** The side bar's page as a frame, for what a locator cannot do. */
  async chatFrame() {
    return (await (await this.chat.locator("#root").elementHandle())!.ownerFrame())!;
  }

  /** Sends a message from the side bar's chat. */
  async ask(text: string) {
    const input = (await this.openChat()).locator("textarea").last();
    await input.fill(text);
    await input.press("Enter");
  }

  /** Presses a button of the side bar's chat. */
  async press(name: string | RegExp) {
    await this.chat.getByRole("button", { name, exact: true }).last().click();
  }

  /** Starts a session in the side bar, and waits until the page shows it. */
  async newSession() {
    await this.execute("assay.newSession");
    await this.chat.getByRole("heading", { name: "Ask about your data" }).waitFor();
  }

  /** Picks an environment from the status bar, by its path, and waits until the item has this name. */
  async selectEnvironment(path: string, name: string) {
    await this.status(/./).click();
    await this.pick("Enter a path");
    await this.enter("The path of a Python", path);
    await this.status(name).waitFor();
  }

  /** Types a Python cell into the side bar's chat, runs it, and gives its output. */
  async runCode(code: string) {
    await this.execute("assay.runCode");
    const cells = this.chat.locator("article.cell");
    const input = this.chat.getByRole("textbox", { name: "Code", exact: true });
    await input.fill(code);
    const earlier = await cells.evaluateAll((cards) => cards.map(({ id }) => `:not([id="${id}"])`).join(""));
    await input.press("Shift+Enter");
    const ended = this.chat.locator(`article.cell:is([data-status=ok], [data-status=error])${earlier}`).last();
    await ended.waitFor();
    await this.chat.getByRole("combobox", { name: "Mode" }).selectOption("ask");
    return (await ended.locator(".outputs").allInnerTexts()).join("").trim();
  }

  /** The page in an editor tab, by its title. */
  panel(title: string | RegExp) {
    return eventually(async () => {
      for (const frame of this.page.frames().filter((frame) => frame.parentFrame()?.parentFrame())) {
        if (frame.parentFrame()!.url().includes("purpose=webviewView")) continue;
        const found = await frame.title().catch(() => "");
        if (typeof title === "string" ? found.includes(title) : title.test(found)) return frame;
      }
    });
  }

  /** Changes a user setting. */
  async set(setting: string, value: unknown) {
    await this.evaluate(
      ({ vscode }, setting, value) => vscode.workspace.getConfiguration().update(setting, value ?? undefined, true),
      setting,
      value,
    );
  }

  /** Reloads the window, or waits for the reload that `cause` brings about. */
  async reload(cause = () => this.command("Developer: Reload Window")) {
    const started = this.#host.started();
    await cause();
    await this.ready(started);
  }

  /** Waits for an extension host to start, and for Assay to be active in it. */
  async ready(started: Promise<void>) {
    let hostStarted = false;
    void started.then(() => (hostStarted = true));
    await eventually(() => hostStarted);
    await this.evaluate(() => undefined);
  }

  /** Saves .cache/screenshots/NAME.png. */
  async screenshot(name: string) {
    const path = join(REPOSITORY, ".cache", "screenshots", `${name.replace(/[^\w-]+/g, "-")}.png`);
    await this.page.screenshot({ path });
    return path;
  }

  /** For `afterEach(function () { return window.tidy(this) })`: pictures a failure, and closes what a test left open. */
  async tidy({ currentTest }: Mocha.Context) {
    if (currentTest?.isFailed()) console.log(`      See ${await this.screenshot(currentTest.title)}`);
    if (await this.page.locator(".monaco-dialog-box").isVisible()) await this.page.keyboard.press("Escape");
    await this.execute("workbench.action.closeQuickOpen");
    await this.execute("notifications.clearAll");
  }

  async close() {
    await this.#close();
    // The extension host outlives its window while it writes a last checkpoint.
    await eventually(() => !this.#host.running);
    this.#host.close();
  }
}
