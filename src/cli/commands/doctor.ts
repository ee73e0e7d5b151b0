import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import type { Command } from "commander";
import { counted } from "../../base/text";
import { endpointOf, McpServers, messageOf, VERSION } from "../../sdk/command-line";
import type { Workbench } from "../../sdk/workbench";
import { EXIT, exitCodeFor } from "../exit-codes";
import { locateEnvironment } from "../paths";
import { stopping } from "../stopping";
import { log, print, printJson, tell } from "../terminal";
import { envOption, withWorkbench, workspaceCommand, type WorkspaceOptions } from "../workspace-command";

/** A `note` is something that Assay works without. */
interface Finding {
  status: "ok" | "note" | "failed";
  detail: string;
}

type Check = (workbench: Workbench, options: WorkspaceOptions) => Finding | Promise<Finding>;

const IDENTITY = {
  python:
    "import platform, sys; print('Python', platform.python_version(), 'at', sys.executable, 'on', platform.node())",
  r: 'cat(R.version.string, "at", R.home())',
};

const ok = (detail: string): Finding => ({ status: "ok", detail });
const note = (detail: string): Finding => ({ status: "note", detail });
const failed = (detail: string): Finding => ({ status: "failed", detail });

export function addDoctor(program: Command): void {
  workspaceCommand(program, "doctor", "check the installation, or run a cell through one launcher")
    .argument("[launcher]", "the name of a launcher or an environment")
    .addOption(envOption())
    .action((launcher: string | undefined, options: WorkspaceOptions) =>
      doctor({ ...options, env: launcher ?? options.env }),
    );
}

async function doctor(options: WorkspaceOptions): Promise<void> {
  const checks: ({ name: string } & Finding)[] = [];
  const report = (name: string, finding: Finding): void => {
    checks.push({ name, ...finding });
    if (finding.status === "failed") process.exitCode = EXIT.failed;
    if (!options.json) print(`${finding.status.padEnd(8)}${name.padEnd(11)}${finding.detail}`);
  };
  report("assay", ok(`${VERSION} on Node ${process.versions.node}, ${process.platform} ${process.arch}`));
  try {
    await withWorkbench(options, async (workbench) => {
      workbench.subscribe((event) => {
        if (event.type === "activity" && event.text !== null) tell(event.text, "dim");
      });
      for (const [name, check] of Object.entries(options.env === undefined ? EVERYTHING : { kernel: checkKernel })) {
        const finding = await Promise.resolve()
          .then(() => check(workbench, options))
          .catch((error: unknown) => failed(messageOf(error)));
        stopping.throwIfAborted();
        report(name, finding);
      }
    });
  } catch (error) {
    stopping.throwIfAborted();
    report("start", failed(messageOf(error)));
    process.exitCode = exitCodeFor(error);
  }
  if (options.json) printJson({ ok: checks.every(({ status }) => status !== "failed"), checks });
}

const EVERYTHING: Record<string, Check> = {
  config: ({ configPath }) => ok(existsSync(configPath) ? configPath : `${configPath} does not exist: defaults apply`),
  store: checkStore,
  kernel: checkKernel,
  model: checkModel,
  sandbox: checkSandbox,
  mcp: checkServers,
  launchers({ config }) {
    const names = Object.keys(config.launchers);
    return names.length === 0 ? ok("none") : note(`${names.join(", ")}: not tried. "assay doctor NAME" tries one.`);
  },
};

function checkStore({ store: { db } }: Workbench): Finding {
  const verdict = db.pragma("quick_check(1)", { simple: true });
  return verdict === "ok" ? ok(db.name) : failed(`${db.name} is damaged (${String(verdict)}).`);
}

/** Asks the interpreter itself, in a session that is gone afterwards. */
async function checkKernel(workbench: Workbench, { env }: WorkspaceOptions): Promise<Finding> {
  const { assay, environments } = workbench;
  const sessionKey = `doctor:${randomUUID()}`;
  try {
    const named = env === undefined ? null : await environments.resolve(locateEnvironment(workbench, env), stopping);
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

async function checkModel({ models, config }: Workbench): Promise<Finding> {
  if (models.defaultSelector === null) return note("None is set. Set agents.defaults.model in the config.");
  const { model, provider, destination } = models.resolve({}).info;
  const overHttp = models.providers().some(({ name }) => name === provider);
  // Rejects when the provider needs a key and there is none.
  if (overHttp) await endpointOf(provider, config.providers[provider]).apiKey();
  return ok(`${model} from ${provider}; data goes to ${destination} (no request was sent)`);
}

async function checkSandbox(workbench: Workbench): Promise<Finding> {
  if (await workbench.sandboxAvailable()) return ok("available for --approval sandbox");
  const finding = workbench.approval === "sandbox" ? failed : note;
  return finding("None can be set up here. It needs bubblewrap on Linux, or macOS.");
}

async function checkServers({ config, workspace }: Workbench): Promise<Finding> {
  const settings = config.tools.mcpServers;
  if (Object.keys(settings).length === 0) return ok("none");
  const servers = new McpServers({ servers: () => settings, workspace, log });
  try {
    const { tools, warnings } = await servers.tools(stopping);
    return warnings.length > 0 ? note(warnings.join("\n")) : ok(counted(tools.length, "tool"));
  } finally {
    await servers.close();
  }
}
