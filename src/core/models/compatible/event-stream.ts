import { ReportedError } from "./failure";

/**
 * The chunks in a stream of server-sent events. The reader of `openai` would fail on the first event that is not JSON,
 * and proxies keep a connection open with such events.
 */
export async function* chunksOf(response: Response, controller: AbortController): AsyncGenerator {
  const { serverSentEvents } = await import("./libraries");
  for await (const { event, data } of serverSentEvents(response, controller)) {
    const text = data.trim();
    if (event === "error") throw new ReportedError(errorIn(text));
    if (text === "[DONE]") return;
    const isKeepAlive = text === "" || /^(ping|keep-?alive|heartbeat)$/i.test(event ?? text);
    if (!isKeepAlive) yield JSON.parse(text);
  }
}

function errorIn(text: string): unknown {
  try {
    const body = JSON.parse(text) as { error?: unknown } | null;
    return body?.error ?? body ?? text;
  } catch {
    return text || "no reason given";
  }
}
