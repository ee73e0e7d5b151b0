// The environments on which recorded cells run again.
import { AssayError, codeOf } from "../../base/errors";
import type { Environment } from "../../protocol/environment";
import type { EnvironmentCatalog } from "../environments/catalog";
import type { RecipeGeneration } from "../provenance/recipe/recipe";

export async function environmentsOf(
  catalog: EnvironmentCatalog,
  { requested, language }: Pick<RecipeGeneration, "requested" | "language">,
  override: string | undefined,
  signal: AbortSignal,
): Promise<{ environment: Environment; python: Environment | null }> {
  const chosen = override === undefined ? requested : await catalog.resolve(override, signal);
  if (language === "python")
    return {
      environment: await usable(catalog, chosen.language === "python" ? chosen : requested, signal),
      python: null,
    };
  const r = chosen.language === "r" ? chosen : await catalog.rFor({ python: chosen, r: null }, signal);
  const environment = await usable(catalog, r ?? requested, signal);
  // Any Python can supervise R: it runs none of the cell's code.
  const beside = await catalog.resolve(environment.launcher ?? environment.root, signal).catch(() => null);
  return { environment, python: beside?.language === "python" ? beside : await catalog.default(signal) };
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
      {
        remedy:
          "Recreate it from the pinned packages that Export Notebook writes, or select another environment for the replay with --env.",
        cause: error,
      },
    );
  }
}
