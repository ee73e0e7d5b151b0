import { z } from "zod";
import type { FencedBlock } from "./fences";
import { toolMeant } from "./loop-tools";

/** Tool calls that a model wrote into its text, as it does when the server has no parser for its format. */
export interface TextCalls {
  start: number;
  /** Empty when they cannot be read for certain. */
  calls: { name: string; arguments: string }[];
}

/** How the families of models begin a call. */
const OPENING = new RegExp(
  [
    /<(?:\w+:)?(?:tool_calls?|tool_use|tool_code|function_calls?|execute(?:_\w+)?|run_cell)>/, // Hermes, Qwen, GLM
    /<function[= ]|<invoke name=/, // Qwen Coder, Llama, Claude
    /<\|?(?:python_tag|python_start|tool_calls?\w*|START_ACTION)\|>|<\|tool_call>/, // Llama, Kimi, Granite, Gemma
    /<｜(?:tool▁call|DSML｜)/, // DeepSeek
    /\[TOOL_(?:CALLS|REQUEST)\]/, // Mistral, LM Studio
    /\bto=(?:functions\.\w+|python\b)/, // gpt-oss
    /^Action: *\S+\s+Action Input:/, // ReAct
    /^\[Called \S+ with /, // how Assay shows earlier calls to a model that takes no tools
  ]
    .map(({ source }) => source)
    .join("|"),
  "m",
);
/** What stands around calls that are written in JSON. */
const WRAPPING = /<\/?(?:tool_calls?|function_call)>|<\|(?:python_tag|tool_call|eo[mt]_id)\|>|\[TOOL_CALLS\]/;
const CALL_LABEL = /^(?:tool_\w+|function_call|run_cell)$/;

const callSchema = z.union([
  z.object({ name: z.string(), arguments: z.unknown().nonoptional() }),
  z.object({ name: z.string(), parameters: z.unknown().nonoptional() }).transform(({ name, parameters }) => ({
    name,
    arguments: parameters,
  })),
]);
const callsSchema = z.array(
  z.union([callSchema, z.object({ function: callSchema }).transform((call) => call.function)]),
);

/** A call that is quoted, in backticks or in a block, is none. One that words follow is never read. */
export function findTextCalls(text: string, blocks: FencedBlock[], tools: string[]): TextCalls | undefined {
  const prose = withoutQuotes(text, blocks);
  const marked = prose.search(OPENING);
  if (marked >= 0) return { start: marked, calls: readCalls(text.slice(marked)) };

  const isKnown = ({ name }: { name: string }): boolean => toolMeant(name, tools) !== undefined;
  const block = blocks.find(({ label }) => CALL_LABEL.test(label));
  if (block) return { start: block.start, calls: [] };
  const start = prose.search(/^[ \t]*\[?\s*\{\s*"/m);
  const bare = start < 0 ? [] : readCalls(text.slice(start));
  if (bare.some(isKnown)) return { start, calls: bare };

  // As Python, or as JSON that is not valid. Only a tool's own name tells these from an answer.
  const names = [...tools, "run_cell", "finalize_response"];
  const attempts = prose.matchAll(
    /^\[?(\w+)\((?:\w+=|[{"'])|^\[?\{\s*"name":\s*"(\w+)",\s*"(?:arguments|parameters)"/gm,
  );
  const attempt = [...attempts].find(([, called, named]) => names.includes(called ?? named ?? ""));
  return attempt && { start: attempt.index, calls: [] };
}

/** Empty unless the text is calls in JSON, and nothing else. */
export function readCalls(text: string): TextCalls["calls"] {
  try {
    const pieces = text.split(WRAPPING).filter((piece) => piece.trim() !== "");
    return callsSchema.parse(pieces.flatMap((piece) => JSON.parse(piece) as unknown)).map((call) => ({
      name: call.name,
      arguments: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments),
    }));
  } catch {
    return [];
  }
}

/** The text with its blocks and code spans blanked, so that positions still hold. */
function withoutQuotes(text: string, blocks: FencedBlock[]): string {
  let prose = "";
  for (const { start, end } of blocks) prose += text.slice(prose.length, start) + " ".repeat(end - start);
  return (prose + text.slice(prose.length)).replace(/`[^`\n]+`/g, (span) => " ".repeat(span.length));
}
