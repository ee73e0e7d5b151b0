import { mapInSlices } from "../../base/pacing";
import type { Reason } from "../../protocol/artifact-state";
import type { Generation } from "../../protocol/generation";
import type { Archive } from "./archive/archive";
import { Graph } from "./graph/graph";
import { States } from "./graph/state";

/** The names of a kernel whose values were made from a file that has since changed. Some may have been deleted. */
export async function staleVariables(archive: Archive, { generationId }: Generation): Promise<Map<string, Reason>> {
  await archive.settled();
  const graph = new Graph(archive.store);
  const inherited = graph.cells.generation(generationId)?.origin?.names ?? [];
  const names = [...new Set([...archive.store.graph.boundNames(generationId), ...inherited])];
  const values = await mapInSlices(names, (name) => {
    const node = graph.variables.valueOf(name, { generationId, before: Number.MAX_SAFE_INTEGER });
    return node ? [{ name, node }] : [];
  }).then((found) => found.flat());
  const states = await States.ofNodes(
    archive,
    graph,
    values.map(({ node }) => node),
  );
  return new Map(
    values.flatMap(({ name, node }) =>
      states
        .changesBehind(node)
        .slice(0, 1)
        .map((reason) => [name, reason] as const),
    ),
  );
}
