// Each format runs the request, prints it in its own way, and settles like `assay.run`.
import { Client } from "../../client/client";
import { RunError, type Assay, type RunOptions, type RunResult } from "../../sdk";
import { stopping } from "../io/exit";
import { print, printJson, printJsonLine, tell } from "../io/terminal";
import type { Progress } from "./progress";

interface Request {
  assay: Assay;
  client: Client;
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

export async function asEvents({ assay, prompt, runOptions }: Request): Promise<RunResult> {
  const stream = await assay.runStreamed(prompt, runOptions);
  for await (const event of stream.events()) await printJsonLine(event, stopping);
  return stream.wait();
}

/** `progress` has shown the model's words as they came. This adds what they left out. */
export async function asText({ assay, client, prompt, runOptions, progress }: Request): Promise<RunResult> {
  const result = await assay.run(prompt, runOptions).finally(async () => {
    await client.caughtUp();
    progress.endLine();
  });
  if (result.stopReason === "cancelled") return result;
  if (!progress.lastReply.includes(result.content.trim())) print(result.content);
  const output = typeof result.output === "string" ? result.output : JSON.stringify(result.output ?? null, null, 2);
  if (output !== "null" && !result.content.includes(output)) print(output);
  for (const bullet of result.metadata.completionBullets) if (!result.content.includes(bullet)) print(`- ${bullet}`);
  const unmatched = result.metadata.numbers.filter(({ cellId }) => cellId === null).map(({ text }) => text);
  if (unmatched.length > 0) tell(`[in no cell's output] ${unmatched.join("; ")}`, "dim");
  return result;
}
