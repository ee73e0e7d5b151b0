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
 * compaction, a new tool or other rules start them afresh.
 */
export function brief(
  transcript: Pick<Transcript, "briefings" | "brief">,
  sections: Sections,
  tools: ToolSpec[],
): Opening {
  const [opening, ...news] = transcript.briefings();
  const holds =
    opening?.kind === "opening" &&
    RULES.every((title) => opening.sections[title] === sections[title]) &&
    tools.every((tool) => opening.tools.some((offered) => sameTool(offered, tool)));
  if (!holds) {
    transcript.brief({ type: "briefing", kind: "opening", sections, tools });
    return { system: systemPrompt(sections), tools };
  }

  const known = news.reduce((all, later) => ({ ...all, ...later.sections }), opening.sections);
  const gone = opening.tools.flatMap(({ name }) => (tools.some((tool) => tool.name === name) ? [] : name));
  const changed = Object.entries({ ...sections, [UNAVAILABLE]: gone.join(", ") }).filter(
    ([title, text]) => text !== (known[title] ?? ""),
  );
  if (changed.length > 0) {
    const parts = changed.map(([title, text]) => `# ${title}\n\n${describeChange(known[title] ?? "", text)}`);
    const text = ["These sections of your instructions have changed.", ...parts].join("\n\n");
    transcript.brief({ type: "briefing", kind: "news", sections: Object.fromEntries(changed), text });
  }
  return { system: systemPrompt(opening.sections), tools: opening.tools };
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
