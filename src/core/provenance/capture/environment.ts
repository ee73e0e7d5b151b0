import { join } from "node:path";
import type { EnvironmentSnapshot } from "../../../protocol/artifact";
import type { Generation } from "../../../protocol/generation";
import type { EnvironmentCatalog } from "../../environments/catalog";
import { namesIn } from "../../environments/disk";
import type { Archive } from "../archive/archive";
import type { Installed } from "./report";

const GIT_TIMEOUT_MS = 2000;

/** What a generation had installed: as its record or its first artifact says, or else as its environment is now. */
export async function snapshotOfGeneration(
  archive: Archive,
  environments: EnvironmentCatalog,
  generation: Generation,
): Promise<EnvironmentSnapshot> {
  const { generationId } = generation;
  const id = archive.store.received.snapshotOf(generationId) ?? archive.versions.firstSnapshotOf(generation);
  return id ? archive.snapshots.get(id) : new EnvironmentTracker(archive, environments, generation).snapshot();
}

/** Follows what is installed for one generation. Nothing is read until a cell makes an artifact. */
export class EnvironmentTracker {
  #reported: Installed | undefined;
  #last: EnvironmentSnapshot | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly environments: EnvironmentCatalog,
    private readonly generation: Generation,
    private asksGit = false,
  ) {}

  report(installed: Installed | undefined): void {
    this.#reported = installed ?? this.#reported;
  }

  async snapshot(): Promise<EnvironmentSnapshot> {
    const { environment, placement } = this.generation;
    const [{ packages, condaPackages }, git] = await Promise.all([this.#reported ?? this.#readFromDisk(), this.#git()]);
    const last = this.#last;
    if (last?.packages === packages && last.gitCommit === git.gitCommit && last.gitDirty === git.gitDirty) return last;
    this.#last = { ...environment, packages, condaPackages, platform: placement.platform ?? null, ...git };
    return this.#last;
  }

  async #git(): Promise<Pick<EnvironmentSnapshot, "gitCommit" | "gitDirty">> {
    const { disk, workspace: folder } = this.archive;
    const gitCommit = await disk.run("commit", { folder });
    if (gitCommit === null || !this.asksGit) return { gitCommit };
    const gitDirty = await disk.run("uncommitted", { folder, timeoutMs: GIT_TIMEOUT_MS });
    // A repository that is too slow would hold up every cell.
    this.asksGit = gitDirty !== null;
    return gitDirty === null ? { gitCommit } : { gitCommit, gitDirty };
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
