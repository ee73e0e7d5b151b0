// Each format runs the request, prints it in its own way, and settles like `assay.run`.
import { counted } from "../../base/text";
import { Client } from "../../client/client";
import { describeNumber, type CheckedNumber } from "../../protocol/number";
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
  tellOfNumbers(result.metadata.numbers);
  return result;
}

function tellOfNumbers(numbers: CheckedNumber[]): void {
  if (numbers.length === 0) return;
  const open = numbers.filter(({ status }) => status !== "computed");
  const parts = [
    `${numbers.length - open.length} of ${counted(numbers.length, "number")} computed`,
    ...open.map(describeNumber),
  ];
  tell(`[${[...new Set(parts)].join("; ")}]`, open.some(({ status }) => status !== "uncertain") ? "yellow" : "dim");
}
