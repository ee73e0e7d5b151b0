import { bulleted, clip, fenced } from "../../base/text";
import type { CheckedNumber } from "../../protocol/conversation";
import { textOf } from "../../protocol/message";
import type { CellTable } from "../store/tables/cells";
import { OUTPUT_CHARACTERS, printedText } from "../transcript/cell-message";
import { assistantView } from "../transcript/entries";
import { checkNumbers, type Evidence } from "./numbers";
import type { Ending, Submission } from "./run";
import type { Agent } from "./tree/agent";

/** How far back a number's cell is looked for. */
const CELLS = 200;
/** The search blocks the host, so past this much output it covers only the part that the model got. */
const SEARCHED_CHARACTERS = 1_000_000;
const SHOWN_CHARACTERS = 20_000;

/** The numbers of a root's answer, each with the cell of its session that showed it. */
export function checkAnswer({ assignment, services, transcript, key }: Agent, answer: string): CheckedNumber[] {
  if (assignment) return [];
  return checkNumbers(answer, () => ({
    cells: outputsOf(services.store.cells, key.sessionKey),
    given: transcript
      .messages()
      .flatMap((message) => (message.role === "user" && !message.assay ? textOf(message) : [])),
  }));
}

/** Shows what was submitted as the run's answer. */
export function showSubmission(agent: Agent, submission: Submission): Ending {
  const { output, bullets } = submission;
  const content = typeof output === "string" ? output : "";
  const structured = content === "" && output !== null && output !== "";
  const body = structured
    ? fenced(clip(JSON.stringify(output, null, 2), SHOWN_CHARACTERS), "json")
    : clip(content, SHOWN_CHARACTERS);
  const text = [body, bulleted(bullets)].filter(Boolean).join("\n\n");
  const numbers = checkAnswer(agent, text);
  agent.transcript.append({ view: { ...assistantView(text), numbers } });
  return { stopReason: "submitted", content, submission, numbers };
}

function* outputsOf(cells: CellTable, sessionKey: string): Evidence["cells"] {
  let searched = 0;
  for (const cellId of cells.latestIds(sessionKey, CELLS)) {
    const text = printedText(cells.get(cellId)?.outputs ?? []);
    yield { cellId, text: searched < SEARCHED_CHARACTERS ? text : clip(text, OUTPUT_CHARACTERS) };
    searched += text.length;
  }
}
