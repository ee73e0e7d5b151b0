import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { temporaryFolder } from "../../test/support/folders";
import { ModelServer } from "../../test/support/model-server";
import { SCIENCE_PYTHON } from "../../test/support/toolchain";
import { openVSCode, type VSCodeWindow, weatherWorkspace } from "../../test/support/vscode";

const SIZE = { width: 1280, height: 940, scale: 1.5 };
/** For fonts, highlighting and fades to settle. */
const SETTLE_MS = 1000;

/** A fresh window on the example data, with a `.venv` that has pandas, and a scripted model that runs cells unasked. */
export class Stage {
  private constructor(
    readonly window: VSCodeWindow,
    readonly server: ModelServer,
    private readonly folder: string,
  ) {}

  static async open({ theme, folder }: { theme: string; folder: string }) {
    const workspace = weatherWorkspace();
    execFileSync(SCIENCE_PYTHON, ["-m", "venv", "--without-pip", "--system-site-packages", join(workspace, ".venv")]);
    const server = await ModelServer.start();
    const window = await openVSCode({
      workspace,
      config: server.config,
      size: SIZE,
      // Keeps the environments of whoever takes the pictures out of them.
      env:
        process.platform === "win32"
          ? {}
          : { HOME: temporaryFolder(), PATH: "/usr/bin:/bin", MAMBA_ROOT_PREFIX: undefined, PYENV_ROOT: undefined },
      settings: {
        "workbench.colorTheme": theme,
        "workbench.colorCustomizations": { "sash.hoverBorder": "#0000" },
        "editor.minimap.enabled": false,
        "assay.approval": "auto",
      },
    });
    const stage = new Stage(window, server, folder);
    await window.openChat();
    await stage.resizeSidebar(460);
    return stage;
  }

  async resizeSidebar(width: number) {
    const { mouse } = this.window.page;
    const box = (await this.window.page.locator(".part.sidebar").boundingBox())!;
    await mouse.move(box.x + box.width, box.y + 10);
    await mouse.down();
    await mouse.move(box.x + width, box.y + 10, { steps: 4 });
    await mouse.up();
  }

  /** Opens a file of the workspace in the editor. */
  async show(path: string) {
    await this.window.evaluate(
      async ({ vscode }, path) => void (await vscode.commands.executeCommand("vscode.open", vscode.Uri.file(path))),
      join(this.window.workspace, path),
    );
  }

  /** Saves the window as NAME.png. */
  async shoot(name: string) {
    const { page } = this.window;
    await this.window.execute("notifications.clearAll");
    await page.mouse.move(SIZE.width / 4, 2);
    await page.waitForTimeout(SETTLE_MS);
    const path = join(this.folder, `${name}.png`);
    await page.screenshot({ path });
    console.log(path);
  }
}
