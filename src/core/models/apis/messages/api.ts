import type Anthropic from "@anthropic-ai/sdk";
import type { WireApi } from "../api";
import { MessagesReader } from "./reader";
import { messagesBody } from "./request";

/** Anthropic's Messages. */
export const messages: WireApi = {
  body: messagesBody,
  async send(options, body, signal) {
    const { default: Client } = await import("@anthropic-ai/sdk");
    // This SDK adds the /v1 itself.
    const client = new Client({ ...options, baseURL: options.baseURL.replace(/\/v1$/, ""), authToken: null });
    const params = body as unknown as Anthropic.MessageCreateParamsStreaming;
    return client.messages.create(params, { signal }).asResponse();
  },
  reader: (draft) => new MessagesReader(draft),
};
