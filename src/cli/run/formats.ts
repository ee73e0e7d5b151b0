// Each format runs the request, prints it in its own way, and settles like `assay.run`.
import { type Assay, RunError, type RunOptions, type RunResult, type StreamEvent } from "../../sdk";
import { stopping } from "../stopping";
import { print, printJson, printJsonLine, tell } from "../terminal";
import type { Progress } from "./progress";

interface Request {
  assay: Assay;
  prompt: string;
  runOptions: RunOptions;
  progress: Progress;
}

export async function asJson({ assay, prompt, runOptions }: Request): Promise<RunResult> {
  try {
    const result = await assay.run(prompt, runOptions);
    printJson(result);
    return result;
  } catch (error) {
    if (error instanceof RunError) printJson(error.result);
    throw error;
  }
}

export function asEvents(request: Request): Promise<RunResult> {
  return follow(request, (event) => printJsonLine(event, stopping));
}

export async function asText(request: Request): Promise<RunResult> {
  const { progress } = request;
  let lastText = "";
  const result = await follow(request, (event) => {
    if (event.type === "text.delta") progress.write(event.delta ?? "");
    if (event.type === "text.completed") lastText = event.content ?? "";
    if (event.type !== "text.delta") progress.endLine();
  });
  if (result.stopReason === "cancelled") return result;
  if (!lastText.includes(result.content.trim())) print(result.content);
  const output = typeof result.output === "string" ? result.output : JSON.stringify(result.output ?? null, null, 2);
  if (output !== "null" && !result.content.includes(output)) print(output);
  for (const bullet of result.metadata.completionBullets) if (!result.content.includes(bullet)) print(`- ${bullet}`);
  const unmatched = result.metadata.numbers.filter(({ cellId }) => cellId === null).map(({ text }) => text);
  if (unmatched.length > 0) tell(`[in no cell's output] ${unmatched.join("; ")}`, "dim");
  return result;
}

async function follow(
  { assay, prompt, runOptions }: Request,
  onEvent: (event: StreamEvent) => void | Promise<void>,
): Promise<RunResult> {
  const stream = await assay.runStreamed(prompt, runOptions);
  for await (const event of stream.events()) await onEvent(event);
  return stream.wait();
}
