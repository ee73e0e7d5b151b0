// Builds a recorded environment in Assay's own folder, with uv or micromamba, and keeps it for the next time.
import { createHash } from "node:crypto";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AssayError } from "../../base/errors";
import { builtEnvironmentsFolder } from "../../base/home";
import { listed } from "../../base/text";
import type { EnvironmentSnapshot } from "../../protocol/artifact";
import type { Environment } from "../../protocol/environment";
import { isPresent, textOf } from "../environments/disk";
import { requirementsOf, type Requirements } from "../provenance/export/pins";
import { portabilityOf } from "../provenance/export/portable";
import { withFileLock } from "../store/database/lock";
import type { RebuildServices } from "./scratch-kernel";

/** Written last, with the requirements that could not be met. A folder without it is a build that did not finish. */
const COMPLETE = "assay-built";
/** A record cannot send an install anywhere else. */
const CHANNELS = ["conda-forge", "bioconda"];

/** The builds that this process has worked on. */
const tried = new Set<string>();

type Services = Pick<RebuildServices, "environments" | "log" | "sandboxed">;

export async function builtEnvironment(
  { environments }: Services,
  pins: EnvironmentSnapshot,
  signal: AbortSignal,
): Promise<Environment | null> {
  const root = rootFor(pins);
  return (await isPresent(join(root, COMPLETE))) ? environments.resolve(root, signal).catch(() => null) : null;
}

export async function buildEnvironment(
  services: Services,
  pins: EnvironmentSnapshot,
  signal: AbortSignal,
): Promise<Environment> {
  const root = rootFor(pins);
  const known = await builtEnvironment(services, pins, signal);
  const lacking = (await textOf(join(root, COMPLETE))) ?? "";
  if (known && (lacking === "" || tried.has(root))) return known;
  tried.add(root);
  if (versionOf(pins) === "") {
    throw new AssayError("environment.build", "The record does not say which packages its cells ran with.", {
      remedy: "Select an environment with --env.",
    });
  }
  await mkdir(builtEnvironmentsFolder(), { recursive: true });
  const build = async (): Promise<void> => {
    // The index may only have been out of reach.
    if (known) return new Build(services, pins, root, signal).install(lacking.split("\n"));
    // Another process may have built it while this one waited.
    if (await builtEnvironment(services, pins, signal)) return;
    await rm(root, { recursive: true, force: true });
    services.log.warn(`Building the recorded environment ${pins.environmentName} in ${root}. This is done once.`);
    try {
      await new Build(services, pins, root, signal).run();
    } catch (error) {
      await rm(root, { recursive: true, force: true });
      throw error;
    }
  };
  await withFileLock(`${root}.lock`, build, signal);
  return services.environments.resolve(root, signal);
}

/** The Python and the R of one conda prefix share a build. */
function rootFor(pins: EnvironmentSnapshot): string {
  const { conda, pip, r } = requirementsOf(pins);
  const runtime = conda.length > 0 ? "conda" : `${pins.runtime} ${versionOf(pins)}`;
  const hash = createHash("sha256").update(JSON.stringify([runtime, conda, pip, r]));
  return join(builtEnvironmentsFolder(), hash.digest("hex").slice(0, 12));
}

function versionOf({ version }: EnvironmentSnapshot): string {
  return /^\d+\.\d+(\.\d+)?/.exec(version)?.[0] ?? "";
}

class Build {
  readonly #wanted: Requirements;
  readonly #version: string;

  constructor(
    private readonly services: Services,
    private readonly pins: EnvironmentSnapshot,
    private readonly root: string,
    private readonly signal: AbortSignal,
  ) {
    this.#wanted = requirementsOf(pins);
    this.#version = versionOf(pins);
  }

  async run(): Promise<void> {
    const { conda, pip } = this.#wanted;
    const isPlainPython = conda.length === 0 && this.pins.runtime === "python";
    await this.#firstThatWorks(isPlainPython ? await this.#forPython() : await this.#forPrefix());
    await this.install(pip);
  }

  /** The recorded release if it can be had, else another of its series. */
  async #forPython(): Promise<string[][]> {
    const series = this.#version.split(".").slice(0, 2).join(".");
    const known = (await this.services.environments.list()).filter(
      ({ language, launcher, version }) => language === "python" && !launcher && version === this.#version,
    );
    const uv = (python: string): string[] => ["uv", "venv", "--no-project", "--python", python, this.root];
    return [
      ...known.slice(0, 1).map(({ interpreter }) => uv(interpreter)),
      uv(this.#version),
      this.#create([`python=${this.#version}`, "pip"]),
      uv(series),
    ];
  }

  /** Every package as it was. On another system, only those that do not belong to one. */
  async #forPrefix(): Promise<string[][]> {
    const { pins } = this;
    const { conda, pip, r } = this.#wanted;
    const { packages, channels } = pins.portable ?? (await portabilityOf([pins], ""));
    const portable = new Set(packages);
    const specs = (some: [string, string][]): string[] => [
      ...some.map(([name, version]) => `${name}==${version}`),
      ...r.map(([name, version]) => `r-${name.toLowerCase()}==${version.replaceAll("-", "_")}`),
      ...(pip.length > 0 ? ["pip"] : []),
    ];
    // A Python must be at hand to supervise R.
    if (conda.length === 0) return [this.#create([`r-base==${this.#version}`, "python", ...specs([])])];
    const ofAnySystem = conda.filter(([name]) => portable.has(name));
    return [conda, ofAnySystem].map((some) => this.#create(specs(some), channels));
  }

  #create(specs: string[], channels = ["conda-forge"]): string[] {
    const allowed = CHANNELS.filter((name, index) => index === 0 || channels.includes(name));
    const from = ["--override-channels", ...allowed.flatMap((name) => ["--channel", name])];
    return ["micromamba", "create", "--yes", "--prefix", this.root, ...from, ...specs];
  }

  /** A system's Python, or a project that is installed in place, has packages that no index has. The rest may do. */
  async install(requirements: string[]): Promise<void> {
    const failure = requirements.length > 0 ? await this.#installFromPyPI(requirements) : null;
    const lacking: string[] = [];
    for (const requirement of failure === null ? [] : requirements) {
      if (requirements.length === 1 || (await this.#installFromPyPI([requirement])) !== null) lacking.push(requirement);
    }
    if (lacking.length > 0) {
      const names = listed(lacking.map((line) => line.replace(/[;\s].*/, "")));
      this.services.log.warn(`Some recorded packages could not be installed, and are left out: ${names}. (${failure})`);
    }
    await writeFile(join(this.root, COMPLETE), lacking.join("\n"));
  }

  /** Gives how it failed, or null. */
  async #installFromPyPI(requirements: string[]): Promise<string | null> {
    const { environments } = this.services;
    const { interpreter } = await environments.resolve(this.root, this.signal);
    const file = join(this.root, "assay-requirements.txt");
    await writeFile(file, requirements.join("\n"));
    // Building a package from its source would run its code outside the sandbox.
    const options = ["--no-deps", ...(this.services.sandboxed() ? ["--only-binary", ":all:"] : []), "-r", file];
    const uv = await environments.findTool("uv");
    const install = uv
      ? [uv, "pip", "install", "--quiet", "--python", interpreter]
      : [interpreter, "-I", "-m", "pip", "install"];
    return environments.runTool([...install, ...options], builtEnvironmentsFolder(), this.signal);
  }

  async #firstThatWorks(commands: string[][]): Promise<void> {
    const { environments } = this.services;
    const [failures, lacking] = [new Array<string>(), new Set<string>()];
    for (const [tool = "", ...args] of commands) {
      const program = await environments.findTool(tool);
      if (program === undefined) {
        lacking.add(tool);
        continue;
      }
      if (failures.length > 0) await rm(this.root, { recursive: true, force: true });
      const failure = await environments.runTool([program, ...args], builtEnvironmentsFolder(), this.signal);
      if (failure === null) return;
      failures.push(failure);
    }
    const name = `the recorded environment ${this.pins.environmentName}`;
    const tools = [...lacking].join(" or ");
    throw failures.length === 0
      ? new AssayError("environment.build", `Building ${name} needs ${tools}, which was not found.`, {
          remedy: "Put it on PATH, or select an environment with --env.",
        })
      : new AssayError("environment.build", `Building ${name} failed (${failures.at(-1)}).`, {
          remedy: "Check the connection to the package index, or select an environment with --env.",
        });
  }
}
