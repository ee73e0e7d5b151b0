import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { deltaEvent } from "../test/support/model-server";
import { type Benchmark, elapsedMs, inTurns, type Row } from "./measure";
import { openProduct } from "./product";

export const benchmarks: Benchmark[] = [{ name: "turn", run: turn }];

/** The model answers at once and parses nothing, so that the time is the host's. */
async function turn(): Promise<Row[]> {
  const answer = `${deltaEvent({ content: "The mean is 4.5." }, "stop")}data: [DONE]\n\n`;
  await using server = createServer((request, response) => {
    request.resume().on("end", () => response.writeHead(200, { "content-type": "text/event-stream" }).end(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const providers = { lab: { apiBase: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` } };
  const modelPresets = { roomy: { provider: "lab", model: "instant", contextWindowTokens: 10_000_000 } };
  await using assay = await openProduct({ config: { providers, modelPresets }, modelPreset: "roomy" });

  let sessions = 0;
  const inSessionOf = (length: number) => async () => {
    const sessionKey = `session ${sessions++}`;
    const messages = Array.from({ length }, (_, index) => ({
      role: index % 2 ? "assistant" : "user",
      content: `Message ${index}. ${"Some words about the data. ".repeat(20)}`,
    }));
    await assay.sessions.ingest(sessionKey, messages);
    return elapsedMs(() => assay.run("What is the mean?", { sessionKey }));
  };
  const [value, shorter] = await inTurns(15, inSessionOf(2000), inSessionOf(200));
  const beside = { name: "one of 200", value: shorter };
  return [{ name: "A turn in a session of 2,000 messages", unit: "ms", value, beside, atMost: 10 }];
}
