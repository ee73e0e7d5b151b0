import type { ModelTrial, ToolSpec } from "../../../protocol/model";
import type { Model, ModelRequest } from "../model";

/** Sends a request of the shape that a run sends: a system prompt, a question and tools. */
export async function tryModel(
  model: Model,
  signal: AbortSignal,
  tools: ToolSpec[],
): Promise<Omit<ModelTrial, "contextWindowTokens">> {
  const warnings: string[] = [];
  const request: ModelRequest = {
    messages: [
      { role: "system", text: "This is a test of the connection. Call no tool." },
      { role: "user", text: "Reply with the one word: ready" },
    ],
    tools,
    signal,
    onEvent(event) {
      if (event.type === "warning") warnings.push(event.message);
    },
  };
  await model.prepare(signal);
  return { answer: (await model.reply(request)).text.trim(), warnings };
}
