import { TOUR_MODEL, type ModelMessage } from "../../../protocol/model";
import { NO_USAGE } from "../../../protocol/usage";
import { DEFAULT_CONTEXT_WINDOW_TOKENS } from "../info";
import type { Model } from "../model";
import { answer, STEPS, type Facts } from "./steps";

const NOT_A_MODEL =
  "The scripted tour cannot answer questions. Connect a model to ask your own, or write “tour” to take it again.";
const STOPPED =
  "The last cell did not run to its end, so the scripted tour stops here: it has no numbers to go on with. " +
  "Write “tour” to start again.";

/** Scripted replies whose cells really run. It keeps no state: where it stands is read from the conversation. */
export const tour: Model = {
  info: {
    model: TOUR_MODEL,
    modelPreset: null,
    provider: "tour",
    destination: "this machine",
    contextWindowTokens: DEFAULT_CONTEXT_WINDOW_TOKENS,
    priced: true,
    cells: "fence",
    parameters: {},
  },
  prepare: () => Promise.resolve(),
  async reply(request) {
    const text = nextReply(request.messages);
    for (const delta of text.split(/(?<=\n)/)) {
      request.signal.throwIfAborted();
      await request.onEvent?.({ type: "text", delta });
    }
    return { text, reasoning: "", toolCalls: [], truncated: false, usage: NO_USAGE };
  },
};

function nextReply(messages: ModelMessage[]): string {
  const turns = turnsOf(messages);
  const last = turns.at(-1);
  const done = STEPS.findIndex((step) => last?.said.includes(step.heading)) + 1;
  const asksForTour = /\btour\b/i.test(messages.at(-1)?.text ?? "");
  if (done === 0 && last?.said.includes("scripted tour") && !asksForTour) return NOT_A_MODEL;

  const printed: Record<string, string | undefined> = {};
  for (const step of STEPS.slice(0, done)) {
    const match = step.prints.exec(turns.findLast(({ said }) => said.includes(step.heading))?.heard ?? "");
    if (!match) return last?.followedByQuestion && asksForTour ? nextReply([]) : STOPPED;
    Object.assign(printed, match.groups);
  }
  const facts: Facts = (name) => {
    const value = printed[name];
    if (value === undefined) throw new Error(`No cell of the tour prints "${name}".`);
    return value;
  };
  const step = STEPS[done];
  return step ? `${step.say(facts)}\n\n\`\`\`python\n${step.heading}\n${step.code()}\n\`\`\`` : answer(facts);
}

/** Each assistant message, with what came back before the next one. */
function turnsOf(messages: ModelMessage[]): { said: string; heard: string; followedByQuestion: boolean }[] {
  const turns: ReturnType<typeof turnsOf> = [];
  for (const { role, text } of messages) {
    const turn = turns.at(-1);
    if (role === "assistant") {
      turns.push({ said: text, heard: "", followedByQuestion: false });
    } else if (turn) {
      // The first message after a cell is its output; a further one is the user's.
      turn.followedByQuestion = turn.heard !== "";
      turn.heard += `${text}\n`;
    }
  }
  return turns;
}
