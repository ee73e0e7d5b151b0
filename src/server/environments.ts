import { AssayError, messageOf } from "../base/errors";
import {
  isTooOld,
  nameOrPath,
  OLDEST_PYTHON,
  runtimeOf,
  type CurrentEnvironments,
  type Environment,
} from "../protocol/environment";
import type { HandlersOf, Served } from "./handlers";

export function environmentHandlers({ core, assay }: Served): HandlersOf<"environment"> {
  const { environments, settings } = core.services;
  return {
    "environment/list": async ({ refresh }, { signal }) => ({
      environments: await environments.list({ refresh, signal }),
      launchers: Object.fromEntries(Object.entries(settings.config.launchers).map(([name, { type }]) => [name, type])),
    }),

    async "environment/current"({ sessionKey }, { signal }) {
      const { selection, services } = core.sessions.get(sessionKey);
      const found: CurrentEnvironments = { python: null, r: null, ownChoice: false, problem: null };
      if (!core.isTrusted()) return found;
      try {
        const current = await selection.current(signal);
        found.python = current.python;
        found.r = await services.environments.rFor(current, signal);
        if (found.python) requireRecent(await services.environments.resolve(nameOrPath(found.python), signal));
        else found.problem = "No Python was found.";
      } catch (error) {
        found.problem = messageOf(error);
      }
      return { ...found, ownChoice: (selection.own.python ?? selection.own.r) !== null };
    },

    "environment/resolve": ({ nameOrPath }, { signal }) => environments.resolve(nameOrPath, signal),
    "environment/createVenv": (_, { signal }) => environments.createVenv(signal),

    async "environment/select"({ sessionKey, environment }) {
      requireRecent(environment);
      await assay.environments.use(nameOrPath(environment));
      const { selection } = core.sessions.get(sessionKey);
      selection.set({ ...selection.own, [environment.language]: null });
    },
  };
}

function requireRecent(environment: Environment): void {
  if (!isTooOld(environment)) return;
  const problem = `${environment.name} has ${runtimeOf(environment)}, and Assay needs ${OLDEST_PYTHON} or later.`;
  throw new AssayError("environment.too-old", problem, { remedy: "Select another environment." });
}
