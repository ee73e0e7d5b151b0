import type { Environment } from "../../protocol/environment";
import { sameEnvironment } from "../environments/identity";

/**
 * What to tell someone who has chosen no environment, when the default one made none of the workspace's artifacts:
 * results from other packages would be mixed with theirs. `makers` has the latest first.
 */
export function differenceFromArtifacts(fallback: Environment, makers: Environment[]): string | null {
  const comparable = makers.filter(({ language }) => language === fallback.language);
  const [latest] = comparable;
  if (!latest || comparable.some((maker) => sameEnvironment(maker, fallback))) return null;
  return (
    `No environment is chosen, so cells run on ${describe(fallback)}, which made none of this workspace's artifacts. ` +
    `The latest came from ${describe(latest)}. To go on with that one: assay envs --use ${asArgument(latest)}`
  );
}

function describe({ name, interpreter, launcher }: Environment): string {
  return launcher === undefined ? `${name} (${interpreter})` : `the launcher ${name}`;
}

/** A path, since discovery may not know the name. */
function asArgument({ interpreter, launcher }: Environment): string {
  const word = launcher ?? interpreter;
  return /^[\w./:@+-]+$/.test(word) ? word : `"${word}"`;
}
