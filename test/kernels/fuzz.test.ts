import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import * as fc from "fast-check";
import type { ProcessEnd } from "../../src/core/kernels/launchers/launcher";
import { Connection } from "../../src/core/kernels/native/connection";
import { encodeFrame, FrameReader } from "../../src/core/kernels/native/frames";
import { PendingExecution } from "../../src/core/kernels/native/pending-execution";
import { OutputCollector } from "../../src/core/kernels/output/collector";
import { startKernel } from "../support/kernel";
import { seeded } from "../support/seeded";
import { within } from "../support/waiting";

const SEEDED = seeded(300);
const cuts = fc.array(fc.nat(), { maxLength: 12 });

function split<T extends Buffer | string>(whole: T, at: number[]): T[] {
  const ends = [...at.map((cut) => cut % (whole.length + 1)), whole.length].sort((a, b) => a - b);
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end) as T);
}

describe("Protocol frames, fuzzed", () => {
  const frame = fc.record({ id: fc.nat(), method: fc.string(), params: fc.jsonValue() }).map(encodeFrame);
  const piece = fc.oneof(
    frame.map((text) => Buffer.from(text)),
    fc.tuple(frame, fc.nat(80)).map(([text, length]) => Buffer.from(text).subarray(0, length)),
    fc.uint8Array().map((bytes) => Buffer.from(bytes)),
    fc.constantFrom("\n", "\r\n", '{"jsonrpc"', "x".repeat(1999)).map((text) => Buffer.from(text)),
  );

  it("read the same however the bytes are split, also past the limits", async () => {
    const property = fc.property(fc.array(piece), cuts, (pieces, at) => {
      const whole = Buffer.concat(pieces);
      const reader = new FrameReader(150);
      assert.deepEqual(
        split(whole, at).flatMap((chunk) => reader.read(chunk)),
        new FrameReader(150).read(whole),
      );
    });
    await fc.assert(property, SEEDED);
  });

  it("are refused at the limit, without waiting for the end of the line", () => {
    assert.deepEqual(new FrameReader(1 << 20).read(Buffer.from(`{"jsonrpc"${"x".repeat(1 << 20)}`)), [
      { type: "broken", problem: "a message over 1 MB" },
    ]);
  });

  it("never throw in the host nor leave a call waiting, whatever they hold", async () => {
    const method = fc.constantFrom("output", "display", "spilled", "exited", "host.llm", "other", undefined);
    const message = fc.record({ method, id: fc.option(fc.nat(3), { nil: undefined }), params: fc.jsonValue() });
    const line = fc.oneof(
      message.map((sent) => Buffer.from(encodeFrame(sent))),
      piece,
    );
    const property = fc.asyncProperty(fc.array(line), async (sent) => {
      const [input, output, ended] = [new PassThrough(), new PassThrough(), Promise.withResolvers<ProcessEnd>()];
      input.resume().on("end", () => ended.resolve({ how: "ended", diagnostics: "" }));
      const process = { input, output, ended: ended.promise, kill: () => assert.fail("It was not asked to end.") };
      const connection = new Connection({ process, bootstrap: false, sharesFiles: false });
      const { signal } = new AbortController();
      const request = {
        cellId: "c",
        code: "",
        signal,
        onOutput: () => undefined,
        onHostCall: () => Promise.resolve(1),
      };
      const cell = new PendingExecution(request, connection);
      connection.listener = (...received) => cell.receive(...received);
      const settled = Promise.allSettled([connection.call("execute", {}).result]);
      output.end(Buffer.concat(sent));
      await settled;
      assert.equal(cell.crash(await within(connection.ended, "the connection to end")).status, "crashed");
    });
    await fc.assert(property, SEEDED);
  });

  it("carry any JSON value to a real worker and back, and any text as code", async () => {
    const { run } = await startKernel();
    const roundTrip = fc.asyncProperty(fc.jsonValue({ stringUnit: "binary" }), async (value) => {
      const received: unknown[] = [];
      await run("host.submit_output(host.children())", {
        onHostCall: ({ params }) => Promise.resolve(received.push(params) && value),
      });
      assert.equal(JSON.stringify(received[1]), JSON.stringify({ output: value, completion_bullets: null }));
    });
    await fc.assert(roundTrip, SEEDED);
    const token = fc.constantFrom(..."%\n\r\t\\'\"()[]#=;x1 \0\u2028\ud800", "%%", "%time ", "%%time", '"""', "await ");
    const anyCode = fc.asyncProperty(fc.string({ unit: token, maxLength: 12 }), async (code) => {
      const { status, error } = await run(code);
      assert.match(status, /^(ok|error)$/, error?.message);
      assert.doesNotMatch(error?.traceback ?? "", /assay_worker/);
    });
    await fc.assert(anyCode, SEEDED);
  });
});

describe("Collected output, fuzzed", () => {
  it("is each line's last frame, however the text is split", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", "\r", "\n", "\r\n"), maxLength: 40 });
    const property = fc.property(text, cuts, (whole, at) => {
      const collector = new OutputCollector(() => undefined);
      for (const chunk of split(whole, at)) collector.write("stdout", chunk);
      assert.equal(collector.finish(null).stdout, whole.replace(/\r+(?=\n|$)/g, "").replace(/[^\n]*\r/g, ""));
    });
    await fc.assert(property, SEEDED);
  });
});
