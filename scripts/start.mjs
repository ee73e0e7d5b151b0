// Opens VS Code on the example workspace, with Assay installed in a profile of its own under .toolchain/profile.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { CODE_SERVER, findDesktopCode, REPOSITORY, runProgram, TOOLCHAIN } from "./setup/programs.mjs";

const profile = join(TOOLCHAIN, "profile");
const vsix = join(profile, "assay.vsix");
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
await runProgram(process.execPath, ["scripts/package.mjs", vsix], { stdio: ["ignore", "ignore", 2] });

const desktop = findDesktopCode();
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
  // These variables would override the config's password.
  const env = { ...process.env, PASSWORD: undefined, HASHED_PASSWORD: undefined, EXTENSIONS_GALLERY: "{}" };
  const command = [CODE_SERVER, "--config", config, ...folders];
  await runProgram(process.execPath, [...command, "--install-extension", vsix, "--force"], { env });

  const address = ["--auth", "password", "--bind-addr", `127.0.0.1:${process.env.PORT ?? 0}`];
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

function writeOnce(path, text) {
  if (!existsSync(path)) writeFileSync(path, text, { mode: 0o600 });
}
