// A user with a home folder of their own, who makes environments with the real tools.
import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { findConda } from "../../scripts/setup/conda.mjs";
import type { CatalogOptions } from "../../src/core/environments/catalog";
import type { Machine, Variables } from "../../src/core/environments/machine";
import { openCatalog } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { needs, WINDOWS } from "../support/needs";
import { SCIENCE_PYTHON, tool } from "../support/toolchain";
import { condaChannel } from "./packages";

export const CONDA: string = findConda();

export const SYSTEM_PATH = WINDOWS ? [join(process.env.SYSTEMROOT!, "System32")] : ["/usr/bin", "/bin"];
const PACKAGE_CACHES = { CONDA_PKGS_DIRS: temporaryFolder(), PIXI_CACHE_DIR: temporaryFolder() };
const OFFLINE = { UV_OFFLINE: "1", PIP_NO_INDEX: "1", POETRY_KEYRING_ENABLED: "false" };

export class User {
  readonly home = temporaryFolder();
  readonly workspace = join(this.home, "project");
  readonly variables: Variables;

  /** `tools` are the programs whose folders are on this user's PATH. */
  constructor({ tools = [], variables = {} }: { tools?: string[]; variables?: Variables } = {}) {
    mkdirSync(this.workspace);
    const PATH = [...tools.map((program) => dirname(program)), ...SYSTEM_PATH].join(delimiter);
    this.variables = {
      HOME: this.home,
      LANG: "C.UTF-8",
      PATH,
      ...PACKAGE_CACHES,
      ...OFFLINE,
      ...this.#windowsVariables(),
      ...variables,
    };
  }

  #windowsVariables(): Variables {
    if (!WINDOWS) return {};
    const { SYSTEMROOT, COMSPEC, PATHEXT, TEMP } = process.env as Variables;
    const [APPDATA, LOCALAPPDATA] = [join(this.home, "AppData", "Roaming"), join(this.home, "AppData", "Local")];
    return { SYSTEMROOT, COMSPEC, PATHEXT, TEMP, USERPROFILE: this.home, APPDATA, LOCALAPPDATA };
  }

  get machine(): Machine {
    return { platform: process.platform, home: this.home, variables: this.variables };
  }

  catalog(options: Partial<CatalogOptions> = {}) {
    return openCatalog({ workspace: this.workspace, machine: this.machine, cache: new Map(), ...options });
  }

  /** A relative path starts at the workspace. */
  write(path: string, text: string, mode?: number) {
    const file = resolve(this.workspace, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    return file;
  }

  async run(program: string, ...args: string[]) {
    return (await promisify(execFile)(program, args, { cwd: this.workspace, env: this.variables })).stdout.trim();
  }

  async makeUvVenv(root = join(this.workspace, ".venv")) {
    needs("package managers");
    await this.run(tool("uv"), "venv", "--python", SCIENCE_PYTHON, root);
    return root;
  }

  async makeCondaPrefix(root: string, ...specs: string[]) {
    const settings = { channels: [(await condaChannel()).url], add_pip_as_python_dependency: false };
    this.write(join(this.home, ".condarc"), JSON.stringify(settings));
    await this.run(CONDA, "create", "--yes", "--quiet", "--prefix", root, ...specs);
    return root;
  }

  async makePixiProject(moreManifest = "") {
    const { url, platform } = await condaChannel();
    const workspace = `[workspace]\nname = "study"\nchannels = ["${url}"]\nplatforms = ["${platform}"]`;
    this.write("pixi.toml", `${workspace}\n[dependencies]\npython = "*"\n${moreManifest}`);
    await this.run(tool("pixi"), "install");
    return join(this.workspace, ".pixi", "envs", "default");
  }

  async makePoetryProject() {
    const project = '[project]\nname = "study"\nversion = "1"\nrequires-python = ">=3.9"';
    this.write("pyproject.toml", `${project}\n[tool.poetry]\npackage-mode = false\n`);
    const said = await this.run(tool("poetry"), "env", "use", SCIENCE_PYTHON);
    return /Using virtualenv: (.*)/.exec(said)![1]!;
  }
}
