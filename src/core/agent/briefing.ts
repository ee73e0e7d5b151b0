import { isDeepStrictEqual } from "node:util";
import type { ToolSpec } from "../../protocol/model";
import type { Transcript } from "../transcript/transcript";
import { RULES, systemPrompt, type Sections } from "./prompt";

const UNAVAILABLE = "Tools that cannot be used now";

/** How every request begins. */
export interface Opening {
  system: string;
  tools: ToolSpec[];
}

/**
 * Brings the model up to date without changing anything that it was sent before, which a provider has cached: the
 * system prompt and the tools stay as they first were, and what has changed joins the conversation as news. Only a
 * compaction, a new tool or other rules start them afresh. What is `outdated` is always news; null leaves it as told.
 */
export function brief(
  transcript: Pick<Transcript, "briefings" | "brief">,
  sections: Sections,
  tools: ToolSpec[],
  outdated: string | null = null,
): Opening {
  const briefings = transcript.briefings();
  const [opening, ...news] = briefings;
  const holds =
    opening?.kind === "opening" &&
    RULES.every((title) => opening.sections[title] === sections[title]) &&
    tools.every((tool) => opening.tools.some((offered) => sameTool(offered, tool)));
  if (!holds) {
    transcript.brief({
      type: "briefing",
      kind: "opening",
      sections,
      tools,
      ...(outdated && { outdated, text: describeOutdated(outdated) }),
    });
    return { system: systemPrompt(sections), tools };
  }

  const known = news.reduce((all, later) => ({ ...all, ...later.sections }), opening.sections);
  const gone = opening.tools.flatMap(({ name }) => (tools.some((tool) => tool.name === name) ? [] : name));
  const changed = Object.entries({ ...sections, [UNAVAILABLE]: gone.join(", ") }).filter(
    ([title, text]) => text !== (known[title] ?? ""),
  );
  const parts = changed.map(([title, text]) => `# ${title}\n\n${describeChange(known[title] ?? "", text)}`);
  if (parts.length > 0) parts.unshift("These sections of your instructions have changed.");
  const told = briefings.findLast((briefing) => briefing.outdated !== undefined)?.outdated ?? "";
  const update = outdated !== null && outdated !== told && { outdated };
  if (update) parts.push(describeOutdated(update.outdated));
  if (parts.length > 0) {
    const text = parts.join("\n\n");
    transcript.brief({ type: "briefing", kind: "news", sections: Object.fromEntries(changed), text, ...update });
  }
  return { system: systemPrompt(opening.sections), tools: opening.tools };
}

function describeOutdated(lines: string): string {
  if (lines === "") return "Nothing rests on changed data any more.";
  return `These rest on data that has since changed. Make them again before you use or quote them, or say that they are old.\n${lines}`;
}

/** The lines that went and came, or the whole section where that is as short. */
function describeChange(before: string, after: string): string {
  if (after === "") return "This section is now empty. What it said no longer holds.";
  const only = (these: string, those: string, heading: string): string[] => {
    const others = new Set(those.split("\n"));
    const lines = these.split("\n").filter((line) => line.trim() !== "" && !others.has(line));
    return lines.length > 0 ? [heading, ...lines] : [];
  };
  const whole = `It now reads:\n${after}`;
  const lines = [...only(before, after, "Lines removed:"), ...only(after, before, "Lines added:")].join("\n");
  return lines !== "" && lines.length < whole.length ? lines : whole;
}

/** A stored tool has been through JSON. */
function sameTool(stored: ToolSpec, tool: ToolSpec): boolean {
  return stored.name === tool.name && isDeepStrictEqual(stored, JSON.parse(JSON.stringify(tool)));
}
