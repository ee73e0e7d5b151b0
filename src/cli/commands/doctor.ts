import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import { messageOf } from "../../base/errors";
import { VERSION } from "../../base/version";
import type { Diagnosis } from "../../protocol/workspace";
import type { Embedded } from "../../server/embedded";
import { EXIT, exitCodeFor, stopping } from "../io/exit";
import { print, printJson, tell } from "../io/terminal";
import {
  envOption,
  locateEnvironment,
  withWorkspace,
  workspaceCommand,
  type WorkspaceOptions,
} from "./workspace-command";

const CHECKS = ["config", "store", "kernel", "model", "sandbox", "mcp", "launchers"] as const;

const IDENTITY = {
  python:
    "import platform, sys; print('Python', platform.python_version(), 'at', sys.executable, 'on', platform.node())",
  r: 'cat(R.version.string, "at", R.home())',
};

const ok = (detail: string): Diagnosis => ({ status: "ok", detail });
const failed = (detail: string): Diagnosis => ({ status: "failed", detail });

export function addDoctor(program: Command): void {
  workspaceCommand(program, "doctor", "check the installation, or run a cell through one launcher")
    .argument("[launcher]", "the name of a launcher or an environment")
    .addOption(envOption())
    .action((launcher: string | undefined, options: WorkspaceOptions) =>
      doctor({ ...options, env: launcher ?? options.env }),
    );
}

async function doctor(options: WorkspaceOptions): Promise<void> {
  const checks: ({ name: string } & Diagnosis)[] = [];
  const report = (name: string, diagnosis: Diagnosis): void => {
    checks.push({ name, ...diagnosis });
    if (diagnosis.status === "failed") process.exitCode = EXIT.failed;
    if (!options.json) print(`${diagnosis.status.padEnd(8)}${name.padEnd(11)}${diagnosis.detail}`);
  };
  report("assay", ok(`${VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`));
  try {
    await withWorkspace(options, async (opened) => {
      const { client } = opened;
      client.subscribe((event) => {
        if (event.type === "activity" && event.text !== null) tell(event.text, "dim");
      });
      for (const name of options.env === undefined ? CHECKS : (["kernel"] as const)) {
        const checked =
          name === "kernel"
            ? checkKernel(opened, options)
            : client.request("workspace/check", { name }, { signal: stopping });
        const diagnosis = await checked.catch((error: unknown) => failed(messageOf(error)));
        stopping.throwIfAborted();
        report(name, diagnosis);
      }
    });
  } catch (error) {
    stopping.throwIfAborted();
    report("start", failed(messageOf(error)));
    process.exitCode = exitCodeFor(error);
  }
  if (options.json) printJson({ ok: checks.every(({ status }) => status !== "failed"), checks });
}

/** Asks the interpreter itself, in a session that is gone afterwards. */
async function checkKernel(opened: Embedded, { env }: WorkspaceOptions): Promise<Diagnosis> {
  const { assay, client } = opened;
  const sessionKey = `doctor:${randomUUID()}`;
  try {
    const nameOrPath = env && locateEnvironment(opened, env);
    const named = nameOrPath ? await client.request("environment/resolve", { nameOrPath }, { signal: stopping }) : null;
    const language = named?.language ?? "python";
    const { status, stdout, error, note } = await assay.execute(IDENTITY[language], {
      sessionKey,
      language,
      signal: stopping,
    });
    return status === "ok" ? ok(stdout.trim()) : failed(error?.message ?? note ?? status);
  } finally {
    await assay.sessions.delete(sessionKey);
  }
}
