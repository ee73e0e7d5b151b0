import { z } from "zod";
import type { ModelInfo, ToolSpec } from "../../protocol/model";
import { languageOf, scanFences } from "./fences";

export const cellArguments = z.object({
  code: z.string().regex(/\S/, "expected some code"),
  language: z.enum(["python", "r"]).default("python"),
});

export const finalArguments = z
  .object({ summary: z.string(), completion_bullets: z.array(z.string()).nullish() })
  .refine((given) => /\S/.test([given.summary, given.completion_bullets].join("")), "The summary is empty.");

export const RUN_CELL: ToolSpec = {
  name: "run_cell",
  description: "Runs a Python or R cell in its persistent kernel, and gives back what it showed.",
  parameters: {
    type: "object",
    properties: { code: { type: "string" }, language: { type: "string", enum: ["python", "r"] } },
    required: ["code"],
  },
};

export const FINALIZE_RESPONSE: ToolSpec = {
  name: "finalize_response",
  description: "Ends the task with a summary and a list of what was done. Call it alone. A plain answer ends it too.",
  parameters: {
    type: "object",
    properties: { summary: { type: "string" }, completion_bullets: { type: "array", items: { type: "string" } } },
    required: ["summary"],
  },
};

/** The tools that a model is offered. One that owes an output in a schema has no other way to end. */
export function toolSpecs(tools: ToolSpec[], cells: ModelInfo["cells"], owesOutput: boolean): ToolSpec[] {
  const own = tools.map(({ name, description, parameters }) => ({ name, description, parameters }));
  return [...(cells === "tool" ? [RUN_CELL] : []), ...own, ...(owesOutput ? [] : [FINALIZE_RESPONSE])];
}

/** What models were trained to call these two tools, and their arguments. The right name comes first. */
const CELL_TOOL =
  /^(?:run|exec|execute|eval)?(?:i?python3?|py|r|rscript|code|jupyter)?(?:cell|code|interpreter|repl)?$/;
const FINAL_TOOL = /^(?:final(?:ize|ise)?(?:response|answer)|finish)$/;
const ARGUMENT_NAMES = {
  code: ["code", "source", "cell", "script", "input", "command", "content", "python", "r"],
  language: ["language", "lang", "kernel"],
  summary: ["summary", "answer", "response", "message", "content", "text", "result"],
  completion_bullets: ["completionbullets", "bullets"],
};

type Arguments = Record<string, unknown>;

/** The tool that a model means by this name, if there is one. `tools` holds the names of the workspace's own. */
export function toolMeant(written: string, tools: string[]): string | undefined {
  if (tools.includes(written)) return written;
  const name = squashed(written.replace(/^(?:functions|tools|default_api)[.:]|<\|.*$/gs, ""));
  const own = tools.find((tool) => squashed(tool) === name);
  if (own !== undefined || name === "") return own;
  if (CELL_TOOL.test(name)) return RUN_CELL.name;
  return FINAL_TOOL.test(name) ? FINALIZE_RESPONSE.name : undefined;
}

/** The arguments of a cell under their right names. A tool called `run_r` has said its language already. */
export function cellArgumentsMeant(given: Arguments, toolName: string): Arguments {
  const written = pick(given, "code");
  if (written === undefined) return given;
  const code = Array.isArray(written) && written.every(isText) ? joinLines(written) : written;
  const [block] = isText(code) && code.trimStart().startsWith("```") ? scanFences(code).blocks : [];
  const whole = isText(code) && block?.end === code.trimEnd().length ? block : undefined;
  const impliesR = "r" in given || /(?:^|[._-])r(?:script)?(?:$|[._-])/i.test(toolName);
  const language = pick(given, "language") ?? languageOf(whole?.label ?? "") ?? (impliesR ? "r" : undefined);
  return {
    code: whole?.code ?? code,
    ...(language !== undefined && { language: (isText(language) && languageOf(language)) || language }),
  };
}

export function finalArgumentsMeant(given: Arguments): Arguments {
  const [summary, bullets] = [pick(given, "summary"), pick(given, "completion_bullets")];
  return summary === undefined ? given : { summary, ...(bullets !== undefined && { completion_bullets: bullets }) };
}

function pick(given: Arguments, argument: keyof typeof ARGUMENT_NAMES): unknown {
  const values = new Map(Object.entries(given).map(([name, value]) => [squashed(name), value ?? undefined]));
  return ARGUMENT_NAMES[argument].map((name) => values.get(name)).find((value) => value !== undefined);
}

/** A notebook's lines carry their own line ends, and a model's may not. */
function joinLines(lines: string[]): string {
  return lines.map((line) => line.replace(/\n$/, "")).join("\n");
}

function isText(value: unknown): value is string {
  return typeof value === "string";
}

function squashed(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}
