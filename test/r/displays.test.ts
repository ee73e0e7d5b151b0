import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import type { Display } from "../../src/protocol/cell";
import { startR } from "./kernel";

function sizeOf({ data }: Display) {
  const png = Buffer.from(data["image/png"]!, "base64");
  assert.equal(png.subarray(-8, -4).toString(), "IEND");
  return [png.readUInt32BE(16), png.readUInt32BE(20)];
}

describe("R data frames", () => {
  it("are shown once, as a table whose text stays text", async () => {
    const { run } = await startR();
    const { outputs, displays, value } = await run(
      'data.frame("<b>" = c("a&b", NA), day = as.Date("2024-01-31"), n = c(1.5, 10), check.names = FALSE)',
    );
    assert.deepEqual(
      outputs.map(({ type }) => type),
      ["display"],
    );
    assert.equal(displays[0]?.data["text/plain"], value);
    assert.match(value!, /a&b 2024-01-31 +1\.5/);
    const html = displays[0]!.data["text/html"]!;
    assert.ok(html.includes("<th>&lt;b&gt;</th>"));
    assert.ok(
      html.includes("<tr><th>1</th><td>a&amp;b</td><td>2024-01-31</td><td>1.5</td></tr><tr><th>2</th><td>NA</td>"),
    );
  });

  it("are shown by View, which would otherwise need a window", async () => {
    const { run } = await startR();
    const { displays, value } = await run('View(cars[1, ]); utils::View(diag(2), "Title")');
    assert.equal(value, null);
    assert.equal(displays.length, 2);
    assert.match(displays[0]!.data["text/html"]!, /<th>speed<\/th>/);
  });

  it("are cut to their ends when they are long", async () => {
    const { run } = await startR();
    const { data } = (await run("data.frame(n = 1:1000000)")).displays[0]!;
    assert.equal(data["text/html"]!.match(/<tr>/g)?.length, 12);
    assert.match(data["text/plain"]!, /^1000000 +1000000\n\[1,000,000 rows x 1 columns/m);
  });

  it("may be empty, wide, or hold lists, matrices and other frames", async () => {
    const { run } = await startR("d <- data.frame(a = 1:2); d$l <- list(1:3, NULL); d$m <- diag(2); d$d <- d['a']");
    const { status, displays, error } = await run("data.frame(); iris[0, ]; iris[0]; as.data.frame(diag(40)); d");
    assert.equal(status, "ok", error?.traceback);
    assert.equal(displays.length, 5);
    assert.ok(displays[4]!.data["text/html"]!.includes("<td>1</td><td>1, 2, 3</td><td>1, 0</td><td>list(a = 1)</td>"));
  });
});

describe("R figures", () => {
  it("are captured once each, with no file in the workspace", async () => {
    const { run, workspace } = await startR();
    const { displays } = await run("plot(1:3); lines(3:1); for (i in 1:2) hist(i); par(mfrow = 1:2); plot(1); plot(2)");
    assert.deepEqual(displays.map(sizeOf), Array(4).fill([840, 600]));
    assert.deepEqual((await run("1")).displays, []);
    assert.deepEqual(readdirSync(workspace), []);
  });

  it("arrive while the cell runs, and when it fails", async () => {
    const { run, stopAtOutput } = await startR();
    const stopped = await stopAtOutput("{ plot(1); plot(2); Sys.sleep(600) }");
    assert.deepEqual([stopped.status, stopped.outputs[0]?.type], ["interrupted", "display"]);
    assert.equal((await run("plot(1); stop('late')")).displays.length, 1);
  });

  it("include ggplot2's, but not one that is only saved or measured", async () => {
    const { run, workspace } = await startR("library(ggplot2); p <- ggplot(cars, aes(speed, dist)) + geom_point()");
    const shown = await run("p");
    assert.deepEqual([shown.displays.length, shown.value], [1, null]);
    const saved = await run('ggsave("p.png", p, width = 3, height = 2); g <- ggplotGrob(p)');
    assert.deepEqual([saved.status, saved.displays, readdirSync(workspace)], ["ok", [], ["p.png"]]);
  });

  it("leave the cell's own devices alone, and tell of one that is still open", async () => {
    const { run, workspace } = await startR();
    const copied = await run('plot(1); dev.copy(pdf, "copy.pdf"); dev.off(); dev.off(); png("own.png"); plot(2)');
    assert.equal(copied.displays.length, 1);
    assert.match(copied.notes.join(), /png device is still open/);
    const closed = await run("dev.off()");
    assert.deepEqual([closed.displays, closed.notes, readdirSync(workspace)], [[], [], ["copy.pdf", "own.png"]]);
  });

  it("take their size from the options, up to a limit", async () => {
    const { run } = await startR("options(repr.plot.width = 100, repr.plot.height = 10)");
    assert.deepEqual((await run("plot(1)")).displays.map(sizeOf), [[2000, 200]]);
  });
});
