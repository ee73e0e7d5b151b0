import { delimiter, dirname, join } from "node:path";
import { findConda, install, isInstalled } from "./conda.mjs";
import { installFromDebian, missingServers } from "./debian.mjs";
import { ensureNodeModules } from "./node-modules.mjs";
import { findChromium, findDesktopCode, findProgram, SetupError, TOOLCHAIN, WINDOWS } from "./programs.mjs";
import { completeWindowsToolchain, missingForWine, WINDOWS_PREFIXES } from "./wine.mjs";

const LINUX = process.platform === "linux";

const prefix = (folder, specs, flags) => ({ prefix: join(TOOLCHAIN, folder), specs: specs.split(/\s+/), flags });

const NODE = prefix(".", "nodejs=22");
const CODE_SERVER = prefix(".", "nodejs=22 code-server=4.114.0");
const SCIENCE = prefix(
  "science",
  `python=3.12 pip pandas polars pyarrow python-duckdb matplotlib-base pillow joblib scikit-learn openpyxl plotly altair
   statsmodels h5py rich ipykernel nbformat nbclient psutil r-base r-ggplot2 r-dplyr r-readr r-data.table`,
);
/** Apart from the others, whose linear algebra it would replace. */
const TORCH = prefix("torch", "python=3.12 numpy pytorch-cpu");
const OLDEST_PYTHON = prefix("python-oldest", "python=3.9");
const OLDEST_LINUX = prefix("oldest-linux", "sysroot_linux-64=2.28 nodejs=22");
const DOCKER_CLIENT = prefix("docker", "docker-cli");
/** It is JavaScript and Python, and has no build for Apple Silicon or Windows. So every machine takes Linux's. */
const PYTHON_EXTENSION = {
  ...prefix("python-extension", "vscode-python=2023.14.0", ["--no-deps"]),
  variables: { CONDA_SUBDIR: "linux-64", CONDA_OVERRIDE_GLIBC: "2.28", CONDA_OVERRIDE_LINUX: "4.18" },
};

/** The conda prefixes behind each part that a script can ask for. */
const PARTS = {
  // conda-forge has no code-server for Windows.
  editor: () => (findDesktopCode() || WINDOWS ? [] : [CODE_SERVER]),
  science: () => [SCIENCE],
  launchers: () => [SCIENCE, OLDEST_PYTHON, ...(findProgram("docker") ? [] : [DOCKER_CLIENT])],
  wine: () => [SCIENCE, ...WINDOWS_PREFIXES],
  live: () => [SCIENCE, ...(process.env.ASSAY_LIVE_MODEL ? [] : [prefix("ollama", "ollama=0.24.0=cpu*")])],
  tests: () => [
    // Elsewhere there is always a display, and the tests download the desktop editor.
    ...(LINUX ? [CODE_SERVER] : []),
    SCIENCE,
    prefix("tools", "ruff mypy actionlint shellcheck uv pixi poetry python-dotenv=1.2.4"),
    TORCH,
    OLDEST_PYTHON,
    prefix("python-newest", "python"),
    PYTHON_EXTENSION,
    ...(LINUX && process.arch === "x64" ? [OLDEST_LINUX] : []),
  ],
};

/** Gets whatever these parts lack, puts Node 22 or later first on PATH, and returns the path of that Node. */
export async function setUp(parts) {
  if (parts.includes("wine") && (process.platform !== "linux" || process.arch !== "x64")) {
    throw new SetupError("Wine is set up only on x64 Linux. On Windows, run: npm test -- windows");
  }
  const ownNode = Number.parseInt(process.versions.node) < 22;
  const missing = [...parts.flatMap((part) => PARTS[part]()), ...(ownNode ? [NODE] : [])].filter(
    (wanted) => !isInstalled(wanted),
  );
  const systemPackages = [
    ...(parts.includes("tests") ? missingSystemPackages() : []),
    ...(parts.includes("launchers") ? missingServers() : []),
    ...(parts.includes("wine") ? missingForWine() : []),
  ];
  const conda = findConda();
  const aptGet = process.getuid?.() === 0 ? findProgram("apt-get") : undefined;

  const obstacles = [
    missing.length > 0 && !conda && `micromamba, mamba or conda, to get ${missing.map(headline).join(", ")}`,
    systemPackages.length > 0 &&
      !aptGet &&
      `${systemPackages.join(" and ")} (on Debian: sudo apt-get install ${systemPackages.join(" ")})`,
    parts.includes("editor") && WINDOWS && !findDesktopCode() && "VS Code, with its `code` command on PATH",
  ].filter(Boolean);
  if (obstacles.length > 0) {
    throw new SetupError(`Install the following, then run this again:\n- ${obstacles.join("\n- ")}`);
  }

  const node = ownNode ? join(TOOLCHAIN, WINDOWS ? "node.exe" : "bin/node") : process.execPath;
  const installOwn = async () => {
    for (const wanted of missing) if (!isInstalled(wanted)) await install(conda, wanted);
    process.env.PATH = dirname(node) + delimiter + process.env.PATH;
    await ensureNodeModules();
  };
  // Both come to their end first, so that an error is the last thing printed.
  const installing = [installOwn(), systemPackages.length > 0 && installFromDebian(aptGet, systemPackages)];
  await Promise.allSettled(installing);
  await Promise.all(installing);

  if (parts.includes("wine")) await completeWindowsToolchain(join(SCIENCE.prefix, "bin", "python"));
  if (parts.includes("tests")) process.env.ASSAY_CHROMIUM = findChromium();
  return node;
}

function headline({ specs }) {
  return specs.slice(0, 3).join(" ");
}

function missingSystemPackages() {
  const lacksBubblewrap = LINUX && !findProgram("bwrap");
  return [...(findChromium() ? [] : ["chromium-headless-shell"]), ...(lacksBubblewrap ? ["bubblewrap"] : [])];
}
