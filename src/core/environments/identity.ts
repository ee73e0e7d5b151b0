import { realpathSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Environment } from "../../protocol/environment";

/** Whether kernels on the two would be alike. Names do not count, nor does the spelling of a path. */
export function sameEnvironment(a: Environment | null, b: Environment | null): boolean {
  if (!a || !b) return a === b;
  if (a.language !== b.language || a.launcher !== b.launcher) return false;
  return a.interpreter === b.interpreter || identityOf(a) === identityOf(b);
}

/**
 * A prefix is known by its folder, never by its interpreter: two venvs link to one Python and are still two.
 * A system's prefix holds several Pythons, so there the interpreter counts too.
 */
export function identityOf({ language, launcher, kind, root, interpreter }: Environment): string {
  if (launcher !== undefined) return JSON.stringify([language, launcher, interpreter]);
  return JSON.stringify([language, null, canonical(root), kind === "system" && canonical(interpreter)]);
}

function canonical(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** Gives each environment one name that no other has, and that it keeps for as long as this process runs. */
export class EnvironmentNames {
  readonly #nameByIdentity = new Map<string, string>();
  readonly #byName = new Map<string, Environment>();

  get(name: string): Environment | undefined {
    return this.#byName.get(name);
  }

  name(environment: Environment): Environment {
    const identity = identityOf(environment);
    const name = this.#nameByIdentity.get(identity) ?? this.#freeName(environment);
    const named = { ...environment, name };
    this.#nameByIdentity.set(identity, name);
    this.#byName.set(name, named);
    return named;
  }

  #freeName({ name, language, root, interpreter }: Environment): string {
    const hints = [basename(dirname(root)), dirname(interpreter)].filter(Boolean);
    if (language === "r" && this.#byName.get(name)?.root === root) hints.unshift("R");
    const choices = [name, ...hints.map((hint) => `${name} (${hint})`)];
    return choices.find((choice) => !this.#byName.has(choice)) ?? interpreter;
  }
}
