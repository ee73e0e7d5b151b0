import type OpenAI from "openai";
import type { WireApi } from "../api";
import { ChatReader } from "./reader";
import { chatBody } from "./request";

/** OpenAI's chat completions, which nearly every server imitates. */
export const chat: WireApi = {
  body: chatBody,
  async send(options, body, signal) {
    const { default: Client } = await import("openai");
    const params = body as unknown as OpenAI.ChatCompletionCreateParamsStreaming;
    return new Client(options).chat.completions.create(params, { signal }).asResponse();
  },
  reader: (draft) => new ChatReader(draft),
};
