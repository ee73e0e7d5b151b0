import { OUTPUT_CHARACTERS, printedText } from "../../base/cell-report";
import { bulleted, clip, fenced } from "../../base/text";
import type { CheckedNumber } from "../../protocol/conversation";
import { textOf } from "../../protocol/message";
import type { CellTable } from "../store/tables/cells";
import type { Transcript } from "../transcript/transcript";
import { checkNumbers, type Evidence } from "./numbers";
import type { Submission } from "./run";

/** How far back a number's cell is looked for. */
const CELLS = 200;
/** The search blocks Assay, so past this much output it covers only the part that the model got. */
const SEARCHED_CHARACTERS = 1_000_000;
const SHOWN_CHARACTERS = 20_000;

type Cells = Pick<CellTable, "latestIds" | "get">;

/** The numbers of an answer, each with the cell of its session that showed it. */
export function checkAnswer(
  answer: string,
  transcript: Pick<Transcript, "key" | "messages">,
  cells: Cells,
): CheckedNumber[] {
  return checkNumbers(answer, () => ({
    cells: printedBy(cells, transcript.key.sessionKey),
    given: transcript
      .messages()
      .flatMap((message) => (message.role === "user" && !message.assay ? textOf(message) : [])),
  }));
}

/** What was submitted, as Markdown. */
export function submissionText({ output, bullets }: Submission): string {
  const body =
    typeof output === "string" || output === null
      ? clip(output ?? "", SHOWN_CHARACTERS)
      : fenced(clip(JSON.stringify(output, null, 2), SHOWN_CHARACTERS), "json");
  return [body, bulleted(bullets)].filter(Boolean).join("\n\n");
}

function* printedBy(cells: Cells, sessionKey: string): Evidence["cells"] {
  let searched = 0;
  for (const cellId of cells.latestIds(sessionKey, CELLS)) {
    const text = printedText(cells.get(cellId)?.outputs ?? []);
    yield { cellId, text: searched < SEARCHED_CHARACTERS ? text : clip(text, OUTPUT_CHARACTERS) };
    searched += text.length;
  }
}
