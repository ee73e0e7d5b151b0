import { downloadAndUnzipVSCode, resolveCliArgsFromVSCodeExecutablePath } from "@vscode/test-electron";
import { execa } from "execa";
import { join } from "node:path";
import { _electron, chromium, type Page } from "playwright-core";
import { CODE_SERVER, findChromium, hasDisplay, TOOLCHAIN } from "../../scripts/setup/programs.mjs";
import { temporaryFolder } from "./folders";
import { TIMEOUT_MS } from "./waiting";

export interface Size {
  width: number;
  height: number;
  /** Device pixels to one of the page's. */
  scale?: number;
}

export interface Launch {
  /** A folder, a .code-workspace file, or nothing for an empty window. */
  target: string | undefined;
  /** Flags that both kinds of VS Code take. */
  flags: string[];
  env: Record<string, string | undefined>;
  size: Size;
}

/** One kind of VS Code. Both are driven through the same page. */
export interface Runner {
  install(vsix: string, flags: string[]): Promise<unknown>;
  launch(launch: Launch): Promise<{ page: Page; close(): Promise<void> }>;
}

/** Desktop VS Code where it can be had, else code-server. `ASSAY_TEST_RUNNER` insists on one of them. */
export async function chooseRunner(): Promise<Runner> {
  const wanted = process.env.ASSAY_TEST_RUNNER;
  if (wanted && wanted !== "desktop" && wanted !== "code-server") {
    throw new Error(`ASSAY_TEST_RUNNER is "${wanted}". Set it to desktop or code-server.`);
  }
  if (wanted === "code-server" || (!wanted && !hasDisplay())) return codeServer;
  try {
    return desktop(await downloadAndUnzipVSCode({ cachePath: join(TOOLCHAIN, "desktop") }));
  } catch (error) {
    if (wanted || process.platform !== "linux") throw error;
    console.warn(`Desktop VS Code could not be downloaded, so code-server is used: ${error}`);
    return codeServer;
  }
}

function desktop(executablePath: string): Runner {
  const [cli] = resolveCliArgsFromVSCodeExecutablePath(executablePath, { reuseMachineInstall: true });
  return {
    install: (vsix, flags) => execa(cli!, [...flags, "--install-extension", vsix]),
    async launch({ target, flags, env, size: { scale = 1, ...viewport } }) {
      const inherited = Object.entries({ ...process.env, ...env, ELECTRON_RUN_AS_NODE: undefined });
      const quiet = ["--disable-updates", "--skip-welcome", "--skip-release-notes", "--password-store=basic"];
      const display = ["--no-sandbox", `--force-device-scale-factor=${scale}`];
      const app = await _electron.launch({
        executablePath,
        args: [...display, "--use-inmemory-secretstorage", ...quiet, ...flags, target ?? "--new-window"],
        env: Object.fromEntries(inherited.filter((entry): entry is [string, string] => entry[1] !== undefined)),
      });
      const page = await app.firstWindow();
      await page.setViewportSize(viewport);
      return { page, close: () => app.close() };
    },
  };
}

const codeServer: Runner = {
  install: (vsix, flags) => runCodeServer([...flags, "--install-extension", vsix], {}),
  async launch({ target, flags, env, size: { scale = 1, ...viewport } }) {
    const address = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-update-check"];
    const server = runCodeServer([...address, ...flags], env);
    const ended = server.catch((error: Error) => error);
    const url = new Promise<string>((resolve, reject) => {
      server.stdout.on("data", (data) => {
        const found = /listening on (http:\S+)/.exec(String(data));
        if (found) resolve(found[1]!);
      });
      void ended.then(reject);
    });
    const browser = await chromium.launch({ executablePath: findChromium() });
    const close = async () => {
      await browser.close();
      server.kill();
      await ended;
    };
    try {
      const page = await browser.newPage({
        viewport,
        deviceScaleFactor: scale,
        permissions: ["clipboard-read", "clipboard-write"],
      });
      page.setDefaultTimeout(TIMEOUT_MS);
      const kind = target?.endsWith(".code-workspace") ? "workspace" : "folder";
      await page.goto(`${await url}?${target ? `${kind}=${encodeURIComponent(target)}` : "ew=true"}`);
      return { page, close };
    } catch (error) {
      await close();
      throw error;
    }
  },
};

function runCodeServer(flags: string[], env: Launch["env"]) {
  const config = join(temporaryFolder({ "config.yaml": "auth: none\n" }), "config.yaml");
  return execa(process.execPath, [CODE_SERVER, "--config", config, ...flags], {
    env: { ...env, EXTENSIONS_GALLERY: "{}", VSCODE_IPC_HOOK_CLI: undefined, PORT: undefined },
  });
}
