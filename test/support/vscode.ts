import { execa } from "execa";
import { cpSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { temporaryFolder } from "./folders";
import { REPOSITORY } from "./toolchain";
import { ExtensionHost } from "./vscode-host";
import { chooseRunner, type Size } from "./vscode-runners";
import { VSCodeWindow } from "./vscode-window";

export { type VSCodeWindow } from "./vscode-window";

/** The real Python extension, for `extensions`. */
export const PYTHON_EXTENSION = join(
  REPOSITORY,
  ".toolchain/python-extension/share/code-server/extensions/ms-python.python-2023.14.0",
);

export interface WindowOptions {
  /** A folder or a .code-workspace file; null for an empty window. By default, a new `weatherWorkspace()`. */
  workspace?: string | null;
  /** The contents of Assay's config file, such as a model server's `config`. */
  config?: object | string;
  /** VS Code's user settings. */
  settings?: object;
  /** Folders of more extensions to install. */
  extensions?: string[];
  /** Opens the workspace in restricted mode. */
  untrusted?: boolean;
  env?: Record<string, string | undefined>;
  size?: Size;
}

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "python.languageServer": "None",
  "python.experiments.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
  // Dialogs and menus that are part of the page, on the desktop too.
  "files.simpleDialog.enable": true,
  "window.dialogStyle": "custom",
  "window.menuStyle": "custom",
  "window.titleBarStyle": "custom",
};

let installation: ReturnType<typeof install> | undefined;

/** A folder named `weather` with seattle-weather.csv and the given files. */
export function weatherWorkspace(files: Record<string, string | Buffer> = {}) {
  const data = readFileSync(join(REPOSITORY, "examples", "weather", "seattle-weather.csv"));
  const all = Object.entries({ "seattle-weather.csv": data, ...files });
  return join(
    temporaryFolder(Object.fromEntries(all.map(([path, content]) => [`weather/${path}`, content]))),
    "weather",
  );
}

/** Real VS Code in a clean profile, with the packaged VSIX installed and active. It takes seconds: share it. */
export async function openVSCode(options: WindowOptions = {}) {
  const { runner, installed } = await (installation ??= install());
  const { config, workspace = weatherWorkspace(), size = { width: 1280, height: 900 } } = options;
  const profile = temporaryFolder({
    "data/User/settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...options.settings }),
    ...(config && { "home/config.json": typeof config === "string" ? config : JSON.stringify(config) }),
  });
  const home = join(profile, "home");
  mkdirSync(home, { recursive: true });
  cpSync(installed, join(profile, "extensions"), { recursive: true });
  for (const folder of [join(import.meta.dirname, "vscode-driver"), ...(options.extensions ?? [])]) {
    cpSync(folder, join(profile, "extensions", basename(folder)), { recursive: true });
  }

  const host = new ExtensionHost();
  const started = host.started();
  const { page, close } = await runner.launch({
    target: workspace ?? undefined,
    flags: [
      ...profileFlags(profile),
      "--disable-telemetry",
      ...(options.untrusted ? [] : ["--disable-workspace-trust"]),
    ],
    env: {
      VIRTUAL_ENV: undefined,
      CONDA_PREFIX: undefined,
      ...options.env,
      ASSAY_HOME: home,
      ASSAY_TEST_DRIVER: host.address,
    },
    size,
  });
  const window = new VSCodeWindow({ page, host, workspace: workspace ?? "", home, close });
  try {
    await window.ready(started);
  } catch (error) {
    await window.close();
    throw error;
  }
  return window;
}

/** `npm test` packages once and names the file in `ASSAY_VSIX`. A test that runs by itself packages here. */
async function install() {
  const profile = temporaryFolder();
  const vsix = process.env.ASSAY_VSIX ?? join(profile, "assay.vsix");
  if (!process.env.ASSAY_VSIX) await execa(process.execPath, [join(REPOSITORY, "scripts", "package.mjs"), vsix]);
  const runner = await chooseRunner();
  await runner.install(vsix, profileFlags(profile));
  const installed = join(profile, "extensions");
  // Without this list VS Code takes every folder that it finds, so more extensions can simply be copied in.
  rmSync(join(installed, "extensions.json"));
  return { runner, installed };
}

function profileFlags(profile: string) {
  return ["--user-data-dir", join(profile, "data"), "--extensions-dir", join(profile, "extensions")];
}
