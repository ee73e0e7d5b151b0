import { bulleted, clip, fenced, listed } from "../../base/text";
import { textOf } from "../../protocol/message";
import { explainNumber, type MarkedNumber } from "../../protocol/number";
import { Checker } from "../numbers/check";
import { gatherEvidence } from "../numbers/evidence";
import { claimsIn } from "../numbers/prose/claims";
import type { Archive } from "../provenance/archive/archive";
import type { Store } from "../store/store";
import type { Transcript } from "../transcript/transcript";
import type { Submission } from "./run";

/** How far back a number's cell is looked for. */
const CELLS = 200;
const SHOWN_CHARACTERS = 20_000;
const NAMED_NUMBERS = 20;

/** The numbers of an answer, each with its status among the cells of its session. */
export async function checkAnswer(
  answer: string,
  submission: Submission | undefined,
  from: { transcript: Pick<Transcript, "key" | "messages">; store: Store; archive: Archive | null },
): Promise<MarkedNumber[]> {
  if (claimsIn(answer).length === 0) return [];
  const { transcript, store, archive } = from;
  const { sessionKey, agentId } = transcript.key;
  const submitted = new Map(submission?.fromCell ? [[agentId, [submission.output, ...submission.bullets]]] : []);
  const evidence = await gatherEvidence(store, archive, store.cells.latestIds(sessionKey, CELLS), submitted);
  const given = transcript.messages().filter(({ role, assay }) => role === "user" && !assay);
  return new Checker(evidence).check(answer, "markdown", given.map(textOf));
}

/** What the model and the user are told when an answer goes back. Undefined when none of its numbers needs that. */
export function objectionTo(numbers: MarkedNumber[]): { note: string; notice: string } | undefined {
  const faulty = numbers.filter(({ status }) => status === "unsourced" || status === "outdated");
  if (faulty.length === 0) return undefined;
  const lines = faulty.map((number) => `${number.text} is ${number.status}. ${explainNumber(number)}`);
  const note = [
    "That answer is not final, because of these numbers:",
    bulleted([...new Set(lines)].slice(0, NAMED_NUMBERS)),
    "Compute each from the current data and print it with a label, or withdraw it. Typing it into a cell does not count. " +
      "If one is right as it stands, such as a figure from a document, keep it and say where it is from. " +
      "Then give your whole answer again, in the same way.",
  ].join("\n");
  const texts = listed([...new Set(faulty.map(({ text }) => text))], 5);
  return { note, notice: `Assay asked the model to compute or withdraw ${texts}.` };
}

/** What was submitted, as Markdown. */
export function submissionText({ output, bullets }: Submission): string {
  const body =
    typeof output === "string" || output === null
      ? clip(output ?? "", SHOWN_CHARACTERS)
      : fenced(clip(JSON.stringify(output, null, 2), SHOWN_CHARACTERS), "json");
  return [body, bulleted(bullets)].filter(Boolean).join("\n\n");
}
