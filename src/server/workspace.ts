import { existsSync } from "node:fs";
import { counted, formatBytes } from "../base/text";
import { Core } from "../core/core";
import { sandboxAvailable } from "../core/sandbox/support";
import { COMMANDS } from "../core/sessions/commands";
import type { CheckName, Diagnosis, WorkspaceInfo } from "../protocol/workspace";
import type { HandlersOf, Served } from "./handlers";

export function describeWorkspace({ services, workspace }: Core): WorkspaceInfo {
  return {
    folder: services.workspace,
    dataFolder: services.store.folder,
    memoryPath: services.memory.path,
    notices: workspace.notices,
    commands: COMMANDS.map(({ name, description }) => ({ name, description })),
  };
}

export function workspaceHandlers({ core }: Served): Omit<HandlersOf<"client" | "workspace">, "client/trustChanged"> {
  const { workspace, settings, provenance } = core.services;
  return {
    "client/ping": () => undefined,
    "client/configure": (overrides) => core.configure(overrides),
    "client/pinEnvironment": ({ nameOrPath }) => core.pinEnvironment(nameOrPath),
    "workspace/reloadConfig": () => core.reloadConfig(),
    "workspace/updateConfig": ({ path, value }) => core.updateConfig(path, value),
    async "workspace/addDataFolder"({ folder }) {
      const { dataFolders } = settings.config.tools;
      if (!dataFolders.includes(folder)) await core.updateConfig(["tools", "dataFolders"], [...dataFolders, folder]);
    },
    "workspace/hasSandbox": () => sandboxAvailable(workspace),
    "workspace/check": ({ name }, { signal }) => CHECKS[name](core, signal),
    "workspace/mask": ({ text }) => core.services.secrets.mask.text(text),
    "workspace/noteSave": ({ path }) => provenance.noteOutsideWrite(path),
  };
}

const ok = (detail: string): Diagnosis => ({ status: "ok", detail });
const note = (detail: string): Diagnosis => ({ status: "note", detail });
const failed = (detail: string): Diagnosis => ({ status: "failed", detail });

const CHECKS: Record<CheckName, (core: Core, signal: AbortSignal) => Diagnosis | Promise<Diagnosis>> = {
  config: ({ configPath }) => ok(existsSync(configPath) ? configPath : `${configPath} does not exist: defaults apply`),

  async store({ services }) {
    const { db } = services.store;
    const verdict = db.pragma("quick_check(1)", { simple: true });
    if (verdict !== "ok") return failed(`${db.name} is damaged (${String(verdict)}).`);
    const { totalBytes, versionBytes, budgetBytes } = await services.provenance.budget.size();
    const versions = `versions take ${formatBytes(versionBytes)} of a budget of ${formatBytes(budgetBytes)}`;
    const size = `${db.name}; ${formatBytes(totalBytes)} in all; ${versions}`;
    if (versionBytes <= budgetBytes) return ok(size);
    return note(`${size}. "assay artifacts --free" frees what can be rebuilt, and lists the rest.`);
  },

  async model({ services: { models } }) {
    if (models.defaultSelector === null) return note("None is set. Set agents.defaults.model in the config.");
    const { model, provider, destination } = models.resolve({}).info;
    const overHttp = models.providers().some(({ name }) => name === provider);
    if (overHttp) await models.requireKey(provider);
    return ok(`${model} from ${provider}; data goes to ${destination} (no request was sent)`);
  },

  async sandbox({ services: { workspace, settings } }) {
    if (await sandboxAvailable(workspace)) return ok("available for --approval sandbox");
    const diagnosis = settings.approval === "sandbox" ? failed : note;
    return diagnosis("None can be set up here. It needs bubblewrap on Linux, or macOS.");
  },

  async mcp({ services: { settings, toolbox } }, signal) {
    if (Object.keys(settings.config.tools.mcpServers).length === 0) return ok("none");
    const { tools, warnings } = await toolbox.mcp.tools(signal);
    return warnings.length > 0 ? note(warnings.join("\n")) : ok(counted(tools.length, "tool"));
  },

  launchers({ services }) {
    const names = Object.keys(services.settings.config.launchers);
    return names.length === 0 ? ok("none") : note(`${names.join(", ")}: not tried. "assay doctor NAME" tries one.`);
  },
};
