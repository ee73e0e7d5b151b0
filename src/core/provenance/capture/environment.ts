import { join } from "node:path";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Generation } from "../../../protocol/generation";
import type { EnvironmentCatalog } from "../../environments/catalog";
import { namesIn } from "../../environments/disk";
import type { Archive } from "../archive/archive";
import type { Installed } from "./report";

/** Follows what is installed for one generation. Nothing is read until a cell makes an artifact. */
export class EnvironmentTracker {
  #reported: Installed | undefined;
  #last: EnvironmentSnapshot | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly environments: EnvironmentCatalog,
    private readonly generation: Generation,
  ) {}

  report(installed: Installed | undefined): void {
    this.#reported = installed ?? this.#reported;
  }

  async snapshot(): Promise<EnvironmentSnapshot> {
    const { environment, placement } = this.generation;
    const [{ packages, condaPackages }, gitCommit] = await Promise.all([
      this.#reported ?? this.#readFromDisk(),
      this.archive.disk.run("commit", { folder: this.archive.workspace }),
    ]);
    if (this.#last?.packages === packages && this.#last.gitCommit === gitCommit) return this.#last;
    this.#last = { ...environment, packages, condaPackages, platform: placement.platform ?? null, gitCommit };
    return this.#last;
  }

  /** For R, and for a Python that has not said. What cannot be read stays unknown. */
  async #readFromDisk(): Promise<Installed> {
    const { requested } = this.generation;
    if (requested.launcher !== undefined) return { packages: {}, condaPackages: {} };
    const packages = await this.environments.packages(requested).catch(() => ({}));
    const records = (await namesIn(join(requested.root, "conda-meta"))).sort();
    const conda = records.flatMap((record) => {
      const [, name, version] = /^(.+)-([^-]+)-[^-]+\.json$/.exec(record) ?? [];
      return name && version ? [[name, version] as const] : [];
    });
    return { packages, condaPackages: Object.fromEntries(conda) };
  }
}
