// Opens VS Code on the example workspace, with Assay installed in a profile of its own under .toolchain/profile,
// or in ASSAY_PROFILE.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { CODE_SERVER, findDesktopCode, REPOSITORY, runProgram, TOOLCHAIN } from "./setup/programs.mjs";

/** Below the ports that systems hand out to outgoing connections, so that it is still free next time. */
const FIRST_PORT = 8642;

const profile = resolve(process.env.ASSAY_PROFILE ?? join(TOOLCHAIN, "profile"));
const vsix = process.env.ASSAY_VSIX ?? join(profile, "assay.vsix");
// A copy, so that what the agent writes stays out of the repository.
const workspace = join(profile, "weather");
const folders = ["--user-data-dir", join(profile, "data"), "--extensions-dir", join(profile, "extensions")];

mkdirSync(join(profile, "data", "User"), { recursive: true });
cpSync(join(REPOSITORY, "examples", "weather"), workspace, { recursive: true, force: false });
writeOnce(
  join(profile, "data", "User", "settings.json"),
  JSON.stringify({
    "git.openRepositoryInParentFolders": "never",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
  }),
);
const desktop = findDesktopCode();
const port = desktop ? undefined : await choosePort();
if (!process.env.ASSAY_VSIX)
  await runProgram(process.execPath, ["scripts/package.mjs", vsix], { stdio: ["ignore", "ignore", 2] });

if (desktop) {
  await runProgram(desktop, [...folders, "--install-extension", vsix, "--force"]);
  await runProgram(desktop, [...folders, "--disable-workspace-trust", "--new-window", workspace]);
} else {
  await serve();
}

/** Whoever reaches this server can run code, so it stays on loopback, behind a password. */
async function serve() {
  const config = join(profile, "code-server.yaml");
  writeOnce(config, `auth: password\npassword: "${randomBytes(12).toString("hex")}"\n`);
  const password = /^password: "?(.*?)"?$/m.exec(readFileSync(config, "utf8"))?.[1];
  // These variables would override the password and the port.
  const env = {
    ...process.env,
    PASSWORD: undefined,
    HASHED_PASSWORD: undefined,
    PORT: undefined,
    EXTENSIONS_GALLERY: "{}",
  };
  const command = [CODE_SERVER, "--config", config, ...folders];
  await runProgram(process.execPath, [...command, "--install-extension", vsix, "--force"], { env });

  const address = ["--auth", "password", "--bind-addr", `127.0.0.1:${port}`];
  const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const server = spawn(process.execPath, [...command, ...address, ...quiet, workspace], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  createInterface(server.stdout).on("line", (line) => {
    const url = /listening on (http:\S+)/.exec(line)?.[1];
    if (url)
      console.log(
        `\nVS Code with Assay is at ${url}\nPassword: ${password}\nThe beaker opens the chat. Ctrl+C stops it.`,
      );
    else if (/\berror\b/.test(line)) console.error(line);
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => server.kill("SIGTERM"));
  server.on("exit", (code) => process.exit(code ?? 0));
}

/** The browser keeps saved keys for one address, port included, so the port is the one of last time. */
async function choosePort() {
  const file = join(profile, "port");
  const wanted = process.env.PORT || (existsSync(file) ? readFileSync(file, "utf8") : undefined);
  if (wanted !== undefined && !(/^\d+$/.test(wanted) && wanted <= 65535)) {
    stop(`"${wanted}" is not a port. Set PORT to a number up to 65535.`);
  }
  const candidates = wanted === undefined ? Array.from({ length: 100 }, (_, index) => FIRST_PORT + index) : [wanted];
  let port = null;
  for (const candidate of candidates) port ??= await tryPort(Number(candidate));
  if (port === null) {
    stop(
      `Port ${candidates[0]} cannot be used. If an earlier npm start is still running, stop it. ` +
        "Or set PORT to another one: keys that you saved at the old address must then be entered again.",
    );
  }
  writeFileSync(file, String(port));
  return port;
}

/** The port that was bound, which differs only for 0; null if it could not be. */
async function tryPort(port) {
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
    return server.address().port;
  } catch {
    return null;
  } finally {
    await new Promise((closed) => server.close(closed));
  }
}

function stop(message) {
  console.error(message);
  process.exit(1);
}

function writeOnce(path, text) {
  if (!existsSync(path)) writeFileSync(path, text, { mode: 0o600 });
}
