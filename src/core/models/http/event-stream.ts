import { createParser, type EventSourceMessage } from "eventsource-parser";
import { ReportedError } from "./failure";

/**
 * The JSON values in a stream of server-sent events, in one batch for each piece that arrives. A batch is empty when
 * the piece only kept the connection open. The SDKs' own readers would fail on such pieces, which proxies send.
 */
export async function* batchesOf(body: ReadableStream<Uint8Array>): AsyncGenerator<Iterable<unknown>> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  for await (const text of body.pipeThrough(new TextDecoderStream())) {
    parser.feed(text);
    const done = events.findIndex(({ data }) => data.trim() === "[DONE]");
    yield valuesOf(events.splice(0, done < 0 ? events.length : done));
    if (done >= 0) return;
  }
  // Some servers leave out the blank line after their last event.
  parser.feed("\n\n");
  yield valuesOf(events.filter(({ data }) => data.trim() !== "[DONE]"));
}

function* valuesOf(events: EventSourceMessage[]): Generator {
  for (const { event, data } of events) {
    const text = data.trim();
    if (event === "error") throw ReportedError.from(text);
    const isKeepAlive = text === "" || /^(ping|keep-?alive|heartbeat)$/i.test(event ?? text);
    if (!isKeepAlive) yield JSON.parse(text);
  }
}
