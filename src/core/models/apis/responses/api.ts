import type OpenAI from "openai";
import type { WireApi } from "../api";
import { ResponsesReader } from "./reader";
import { responsesBody } from "./request";

/** OpenAI's Responses, used without state: nothing is stored there, and each request holds the whole conversation. */
export const responses: WireApi = {
  body: responsesBody,
  async send(options, body, signal) {
    const { default: Client } = await import("openai");
    const params = body as unknown as OpenAI.Responses.ResponseCreateParamsStreaming;
    return new Client(options).responses.create(params, { signal }).asResponse();
  },
  reader: (draft) => new ResponsesReader(draft),
};
