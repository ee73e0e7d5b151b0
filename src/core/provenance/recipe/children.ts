import type { Answer } from "../../store/schema/trace";
import type { RecipeCell, RecipeGeneration } from "./recipe";

/** The generations that got their variables from this call of `host.delegate`. Any call may have made one that none names. */
export function childrenMadeBy<Child extends Pick<RecipeGeneration, "agentId" | "origin">>(
  cell: Pick<RecipeCell, "cellId" | "answers">,
  call: Answer | undefined,
  generations: Child[],
): Child[] {
  const names = (answer: Answer | undefined, agentId: string): boolean =>
    JSON.stringify(answer?.result ?? null).includes(agentId);
  return generations.filter(
    ({ agentId, origin }) =>
      origin?.kind === "share" &&
      origin.asOfCellId === cell.cellId &&
      (names(call, agentId) || !cell.answers.some((answer) => answer.method === "delegate" && names(answer, agentId))),
  );
}
