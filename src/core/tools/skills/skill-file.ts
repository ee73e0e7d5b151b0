import { parse } from "yaml";
import { z } from "zod";
import { messageOf } from "../../../base/errors";
import { truncate } from "../../../base/text";

const MAX_DESCRIPTION_CHARS = 1024;
const FRONT_MATTER = /^---[ \t]*\n([^]*?)\n[ \t]*(?:---|\.\.\.)[ \t]*(?:\n|$)/;

const fieldsSchema = z.object({ name: z.string().optional(), description: z.string().optional() });

export interface SkillFile {
  name: string;
  description: string;
  body: string;
}

/** Reads the Agent Skills format: YAML between two `---` lines, then Markdown. Throws the reason when it cannot. */
export function parseSkillFile(text: string, folderName: string): SkillFile {
  // Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
  const match = FRONT_MATTER.exec(text.replaceAll("\u00a0", " "));
  if (!match) throw new Error("It must start with a name and a description between two lines of ---.");
  const fields = fieldsSchema.safeParse(parseFields(match[1] ?? "")).data;
  const description = fields?.description?.replace(/\s+/g, " ").trim();
  if (!description) throw new Error('Give it a "description" that says when the skill is of use.');
  const written = fields?.name?.trim() ?? "";
  const name = (written === "" ? folderName : written).normalize().replace(/\s+/g, "-");
  if (!/^[\p{L}\p{M}\p{N}_.-]{1,64}$/u.test(name)) {
    throw new Error('Its "name" must have at most 64 letters, digits and hyphens.');
  }
  return { name, description: truncate(description, MAX_DESCRIPTION_CHARS), body: text.slice(match[0].length).trim() };
}

/** `description: Use when: ...` is not YAML, but is common and has one meaning, so such a line is quoted. */
function parseFields(source: string): unknown {
  const options = { schema: "failsafe", logLevel: "error" } as const;
  const quoted = source.replace(
    /^description:[ \t]+([^\s"'|>].*(?:\n[ \t]+\S.*)*)/m,
    (_, value: string) => `description: ${JSON.stringify(value)}`,
  );
  try {
    return parse(quoted, options) as unknown;
  } catch (error) {
    const reason = messageOf(error).replace(/ at line [^]*/, "");
    throw new Error(`What stands between the lines of --- is not valid YAML (${reason}).`, { cause: error });
  }
}
