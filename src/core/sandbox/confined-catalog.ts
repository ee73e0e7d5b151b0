import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Environment } from "../../protocol/environment";
import type { ActivationOptions } from "../environments/activation";
import { EnvironmentCatalog, type CatalogOptions, type InstallPlan } from "../environments/catalog";
import type { ActivatedEnvironment } from "../environments/environment";
import { pixiProjectOf } from "../environments/pixi";
import { Ledger } from "./ledger";
import type { Sandbox } from "./sandbox";

/**
 * The catalog, with everything that it runs put in the sandbox while that mode is on. In the other modes it refuses
 * the environments that sandboxed cells could write. No caller has to remember either.
 */
export class ConfinedCatalog extends EnvironmentCatalog {
  readonly #workspace: string;

  constructor(
    options: CatalogOptions,
    private readonly sandbox: Sandbox,
    private readonly confined: () => boolean,
  ) {
    super(options);
    this.#workspace = options.workspace;
  }

  override async resolve(nameOrPath: string, signal?: AbortSignal): Promise<Environment> {
    const environment = await super.resolve(nameOrPath, signal);
    this.sandbox.guard(environment);
    new Ledger(this.#workspace).noteNamed(environment);
    return environment;
  }

  override async activate(environment: Environment, options: ActivationOptions = {}): Promise<ActivatedEnvironment> {
    this.sandbox.guard(environment);
    if (this.confined()) {
      const allowance = { workspace: this.#workspace, environment };
      return this.sandbox.confining(allowance, (confine) => super.activate(environment, { ...options, confine }));
    }
    await this.#requireUntouched(environment);
    return super.activate(environment, options);
  }

  override async planInstall(environment: Environment, packages: string[]): Promise<InstallPlan> {
    const plan = await super.planInstall(environment, packages);
    const workspace = this.#workspace;
    const run: InstallPlan["run"] = async (options) => {
      if (!this.confined()) return this.#requireUntouched(environment).then(() => plan.run(options));
      const manifest = (await pixiProjectOf(environment.root))?.manifest;
      // A manager also updates the project's manifest and lock file.
      const project = manifest === undefined ? [] : [dirname(manifest), manifest];
      const allowance = { workspace, environment, writable: [workspace, environment.root, ...project], network: true };
      return this.sandbox.confining(allowance, (confine) => plan.run({ ...options, confine }));
    };
    return { ...plan, run };
  }

  override async createVenv(signal: AbortSignal, base?: Environment): Promise<Environment> {
    const workspace = this.#workspace;
    const environment = base ?? (await this.default(signal));
    // `.venv` is trusted in every mode, and runs the Python that it was made from.
    if (environment) await this.#requireUntouched(environment);
    if (!environment || !this.confined()) return super.createVenv(signal, base);
    const root = join(workspace, ".venv");
    await mkdir(root, { recursive: true });
    const allowance = { workspace, environment, writable: [root] };
    return this.sandbox.confining(allowance, (confine) => super.createVenv(signal, environment, confine));
  }

  #requireUntouched(environment: Environment): Promise<void> {
    return new Ledger(this.#workspace).requireUntouched(environment);
  }
}
