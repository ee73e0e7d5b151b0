import { z } from "zod";
import { AssayError, codeOf, messageOf } from "../../../base/errors";
import { clip } from "../../../base/text";
import type { Environment } from "../../../protocol/environment";
import { sameEnvironment } from "../../environments/identity";
import { versionsOf } from "../../environments/packages";
import { hostMethod, requireApproval, texts, type CallSite, type HostMethod } from "./site";

const INSTALL_OUTPUT_CHARACTERS = 4_000;

export const environmentMethods: Record<string, HostMethod> = {
  "env.list": hostMethod({ packages: texts.nullish() }, async ({ packages }, { environments, runner }, { signal }) => {
    const selection = await runner.selection(signal);
    const rows = (await environments.list({ signal })).map(async (environment) => {
      const { name, language, interpreter, root, version = null } = environment;
      const row = {
        name,
        language,
        interpreter,
        root,
        version,
        current: sameEnvironment(environment, selection[language]),
      };
      if (!packages) return row;
      // What a launcher's far side has is unknown, which is not the same as missing.
      const installed = await environments.packages(environment, { signal }).catch(() => null);
      if (!installed) return { ...row, packages: null, has_all: null };
      const versions = versionsOf(installed, packages);
      return { ...row, packages: Object.fromEntries(versions), has_all: versions.every(([, found]) => found !== null) };
    });
    return Promise.all(rows);
  }),

  "env.use": hostMethod({ name: z.string() }, async ({ name }, site, { signal }) => {
    requireSwitchable(site);
    const environment = await site.environments.resolve(name, signal);
    const { launcher } = environment;
    if (launcher !== undefined && launcher !== site.kernel.generation.requested.launcher) {
      await requireApproval(site, "host.env.use", { name: environment.name, launcher }, signal);
    }
    return switchAfterCell(site, environment);
  }),

  "env.install": hostMethod(
    { packages: texts, language: z.enum(["python", "r"]).nullish() },
    async ({ packages, language }, site, { signal }) => {
      const { environments, runner, kernel, setActivity } = site;
      const environment =
        language === "r"
          ? await environments.rFor(await runner.selection(signal), signal)
          : kernel.generation.requested;
      if (!environment)
        throw new AssayError("environment.no-r", "No R is selected, so there is none to install into.", {
          remedy: "Choose one with host.env.use; host.env.list() shows them.",
        });
      const plan = await environments.planInstall(environment, packages).catch(offerVenv);
      const { command } = plan;
      await requireApproval(site, "host.env.install", { command, packages, environment: environment.name }, signal);

      let output = "";
      const onOutput = (text: string): void => void (output = (output + text).slice(-4 * INSTALL_OUTPUT_CHARACTERS));
      site.cell.notes.push(`The install ran: ${command}`);
      setActivity(`Running ${command}`);
      try {
        await plan.run({ signal, onOutput });
      } finally {
        setActivity(null);
        site.workspaceFacts.refresh();
      }
      return { ok: true, env: environment.name, command, output: clip(output, INSTALL_OUTPUT_CHARACTERS) };
    },
  ),

  "env.create": hostMethod({}, async (_args, site, { signal }) => {
    requireSwitchable(site);
    const base = site.kernel.generation.requested;
    await requireApproval(site, "host.env.create", { path: ".venv", python: base.interpreter }, signal);
    const local = base.launcher === undefined ? base : undefined;
    return switchAfterCell(site, await site.environments.createVenv(signal, local));
  }),
};

function requireSwitchable({ kernel: { generation } }: CallSite): void {
  if (generation.role === "foreground") return;
  const name = generation.environment.environmentName;
  throw new AssayError(
    "environment.fixed",
    `Switching is not available in a background kernel, which stays on ${name}.`,
    {
      remedy: "Switch in an ordinary cell, and then start the background cell.",
    },
  );
}

function switchAfterCell({ cell, kernel }: CallSite, environment: Environment): unknown {
  const { name } = environment;
  let note = `From the next cell on, Python runs on ${name}, in a new kernel. Variables and imports do not carry over; files do.`;
  if (environment.language === "r") {
    note = `From the next cell on, R runs on ${name}. R variables do not carry over; the Python kernel is unchanged.`;
  } else if (sameEnvironment(environment, kernel.generation.requested)) {
    note = `This kernel is already on ${name}, and keeps its variables.`;
  }
  cell.nextEnvironments.push(environment);
  cell.notes.push(note);
  return { ok: true, env: name, note };
}

function offerVenv(error: unknown): never {
  if (codeOf(error) !== "environment.system-managed") throw error;
  throw new AssayError("environment.system-managed", messageOf(error), {
    remedy: "host.env.create() makes the workspace's .venv and switches to it at the next cell; install there.",
  });
}
