import type { Output } from "../../../protocol/cell";

/** What is kept while a cell runs. Its stored outputs replace all this when it ends. */
const LIVE_CHARACTERS = 100_000;
const LIVE_OUTPUTS = 200;

export function appendOutput(outputs: Output[], output: Output): Output[] {
  const last = outputs.at(-1);
  if (output.type !== "stream") return [...outputs, output].slice(-LIVE_OUTPUTS);
  const continues = last?.type === "stream" && last.name === output.name;
  const text = applyCarriageReturns((continues ? last.text : "") + output.text).slice(-LIVE_CHARACTERS);
  return [...(continues ? outputs.slice(0, -1) : outputs), { ...output, text }].slice(-LIVE_OUTPUTS);
}

/** Keeps the last frame of each line. A final carriage return stays, since what follows decides its meaning. */
export function applyCarriageReturns(text: string): string {
  if (!text.includes("\r")) return text;
  const lines = text.split("\n").map((line) => line.split("\r").findLast((frame) => frame !== "") ?? "");
  return lines.join("\n") + (text.endsWith("\r") ? "\r" : "");
}
