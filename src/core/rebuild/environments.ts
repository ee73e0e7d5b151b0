// The environments on which recorded cells run again.
import { AssayError, codeOf } from "../../base/errors";
import type { EnvironmentSnapshot } from "../../protocol/artifact";
import { LANGUAGE_NAMES, type Environment } from "../../protocol/environment";
import type { ReproduceOptions } from "../../protocol/reproduction";
import type { EnvironmentCatalog } from "../environments/catalog";
import { snapshotOfGeneration } from "../provenance/capture/environment";
import type { RecipeGeneration } from "../provenance/recipe/recipe";
import { buildEnvironment, builtEnvironment } from "./built-environments";
import type { RebuildServices } from "./scratch-kernel";

const HOW_TO_CHOOSE =
  "Recreate it from the pinned packages with --build-env, or select another environment with --env.";

type Recorded = Pick<RecipeGeneration, "generationId" | "requested" | "language" | "pins">;
type Choice = Pick<ReproduceOptions, "env" | "buildEnv">;

export async function environmentsOf(
  services: RebuildServices,
  generation: Recorded,
  choice: Choice,
  signal: AbortSignal,
): Promise<{ environment: Environment; python: Environment | null }> {
  const catalog = services.environments;
  const environment = await usable(catalog, await choose(services, generation, choice, signal), signal);
  if (generation.language === "python") return { environment, python: null };
  // Any Python can supervise R: it runs none of the cell's code.
  const beside = await catalog.resolve(environment.launcher ?? environment.root, signal).catch(() => null);
  return { environment, python: beside?.language === "python" ? beside : await catalog.default(signal) };
}

async function choose(
  services: RebuildServices,
  generation: Recorded,
  { env, buildEnv }: Choice,
  signal: AbortSignal,
): Promise<Environment> {
  const { environments: catalog, store, provenance } = services;
  const { requested, language } = generation;
  const inLanguage = async (found: Environment | null): Promise<Environment | null> =>
    !found || found.language === language
      ? found
      : language === "r"
        ? catalog.rFor({ python: found, r: null }, signal)
        : null;
  const pinsOf = (): Promise<EnvironmentSnapshot> | EnvironmentSnapshot => {
    const stored = generation.pins ? undefined : store.generations.get(generation.generationId);
    return stored
      ? snapshotOfGeneration(provenance.archive, catalog, stored)
      : (generation.pins ?? store.snapshots.get(null));
  };

  const named = env === undefined ? null : await inLanguage(await catalog.resolve(env, signal));
  if (named) return named;
  if (buildEnv) {
    const built = await inLanguage(await buildEnvironment(services, await pinsOf(), signal));
    if (built) return built;
  }
  if (requested.interpreter !== "") return requested;

  // It came with a record, which may describe an environment and never names a program.
  const pins = await pinsOf();
  const pinned = services.pinnedEnvironments();
  const found =
    (await inLanguage(pinned[language] ?? pinned.python)) ??
    (await inLanguage(await builtEnvironment(services, pins, signal))) ??
    (await likeRecorded(services, pins, signal));
  if (found) return found;
  const what = `${pins.environmentName} (${LANGUAGE_NAMES[language]} ${pins.version})`;
  throw new AssayError("environment.missing", `The recorded environment ${what} is not on this machine.`, {
    remedy: HOW_TO_CHOOSE,
  });
}

/** Among the environments that Assay finds by itself: one with all the recorded packages, else one of that name. */
async function likeRecorded(
  { environments: catalog, store }: RebuildServices,
  { runtime, version, packages, environmentName }: EnvironmentSnapshot,
  signal: AbortSignal,
): Promise<Environment | undefined> {
  const minor = (text = ""): string => /^\d+\.\d+/.exec(text)?.[0] ?? "";
  const known = [...(await catalog.list({ signal })), ...store.generations.environmentsOfArtifacts()];
  const candidates = known.filter(
    (one) => one.launcher === undefined && one.language === runtime && minor(one.version ?? version) === minor(version),
  );
  const namesakes = candidates.filter(({ name }) => name === environmentName);
  for (const candidate of [...namesakes, ...candidates.filter((one) => one.version !== undefined)]) {
    const installed = await catalog.packages(candidate, { signal }).catch(() => null);
    if (installed && Object.entries(packages).every(([name, pin]) => installed[name] === pin)) return candidate;
  }
  return namesakes[0];
}

async function usable(
  catalog: EnvironmentCatalog,
  environment: Environment,
  signal: AbortSignal,
): Promise<Environment> {
  try {
    await catalog.activate(environment, { signal });
    return environment;
  } catch (error) {
    if (codeOf(error) !== "environment.missing") throw error;
    const { name, interpreter } = environment;
    throw new AssayError(
      "environment.missing",
      `The recorded environment ${name} (${interpreter}) is missing or broken.`,
      { remedy: HOW_TO_CHOOSE, cause: error },
    );
  }
}
