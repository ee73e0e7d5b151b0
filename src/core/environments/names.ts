import { basename, dirname } from "node:path";
import type { Environment } from "../../protocol/environment";
import { identityOf } from "./identity";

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
