import assert from "node:assert/strict";
import { openAssay } from "../support/assay";
import { cell } from "../support/model-server";

/** The last message of the request that follows a cell. */
async function reportOf(code: string) {
  const { assay, server } = await openAssay({ script: [cell(code), "Seen."] });
  await assay.run("Go.");
  return (await server.request(1)).messages.at(-1) ?? assert.fail("The request has no message.");
}

describe("What the model is told of a cell", () => {
  it("keeps the last frame when the colour is reset after the carriage return", async () => {
    const { text } = await reportOf("for n in range(100): print(f'\\x1b[32m{n + 1} of 100\\r\\x1b[0m', end='')");
    assert.equal(text, "[Cell result: ok]\n100 of 100");
  });

  it("is about 12,000 characters of a flood, with its head, its tail and its file", async () => {
    const { text } = await reportOf("for n in range(200_000): print(n)");
    assert.ok(text.length > 11_000 && text.length < 13_000, String(text.length));
    assert.match(text, /\n0\n1\n.*characters omitted.*\n199999\n.*printed 1,288,890 characters.*output-1\.txt/s);
  });

  it("is the last frame of a progress bar, without escapes", async () => {
    const { text } = await reportOf("for n in range(10_000): print(f'\\r\\x1b[32m{n + 1}\\x1b[0m of 10000', end='')");
    assert.equal(text, "[Cell result: ok]\n10000 of 10000");
  });

  it("is a reduced copy of a figure 9,000 pixels wide", async () => {
    const { images } = await reportOf("import PIL.Image\nPIL.Image.new('RGB', (9000, 300))");
    const widths = images.map((url) => Buffer.from(url.slice(url.indexOf(",")), "base64").readUInt32BE(16));
    assert.deepEqual(widths, [1568]);
  });

  it("is the cause of a crash, and what was lost", async () => {
    assert.match((await reportOf("import os\nos._exit(1)")).text, /crashed.*exited with code 1.*variables.*gone/s);
  });
});
