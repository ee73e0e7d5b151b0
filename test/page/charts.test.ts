import assert from "node:assert/strict";
import { assertAccessible } from "../support/page";
import { cell, openChat, reply, shown } from "./chat";
import { realDisplays } from "./displays";
import { answered } from "./scenes";

describe("charts", () => {
  it("load their library only when one appears, and answer the pointer", async () => {
    const { plotly, vegaLite } = await realDisplays();
    const chat = await openChat([reply("a", "Plain text")]);
    const libraries = () => chat.loaded.flatMap((url) => /\/(plotly|vega|katex)-\w+\.js$/.exec(url)?.[1] ?? []);
    assert.deepEqual(libraries(), []);

    await chat.emit({ type: "entry", entry: cell("c", "chart", { outputs: [shown(vegaLite)] }) });
    await chat.page.locator(".chart .mark-rect path").nth(2).hover();
    await chat.page.locator(".chart-tip", { hasText: "precipitation: 1232.8" }).waitFor();
    await chat.button("Save figure").click();
    assert.match((await chat.next("save-figure")).data, /^<svg /);
    assert.deepEqual(libraries(), ["vega"]);

    await chat.emit({ type: "entry", entry: cell("c", "chart", { outputs: [shown(plotly)] }) });
    await chat.page.locator(".chart .point").nth(1460).hover({ force: true });
    await chat.page.locator(".hovertext", { hasText: "temp_max=" }).waitFor();
    assert.deepEqual(libraries(), ["vega", "plotly"]);
  });

  it("include Plotly's WebGL kinds, which must compile no code under the page's policy", async () => {
    const dimensions = ["a", "b"].map((label) => ({ label, values: [1, 3, 2] }));
    const figure = JSON.stringify({ data: [{ type: "splom", dimensions }] });
    const chat = await openChat([cell("c", "x", { outputs: [shown({ "application/vnd.plotly.v1+json": figure })] })]);
    await chat.button("Save figure").waitFor();
    assert.equal(await chat.page.locator(".no-webgl").count(), 0);
  });

  it("say why one cannot be drawn, and show its plain form", async () => {
    const chat = await openChat([cell("c", "x", { outputs: [shown({ "application/vnd.plotly.v1+json": "{" })] })]);
    await chat.page.getByText("The chart could not be drawn.").waitFor();
    await chat.page.getByText("<plain form>").waitFor();
  });
});

describe("the report", () => {
  it("is one document with the text, maths, code, tables, figures and charts, which loads nothing", async () => {
    const { plotly, vegaLite } = await realDisplays();
    const earlier = Array.from({ length: 100 }, (_, index) => reply(`r${index}`, `Remark ${index}.`));
    const charts = cell("c2", "charts", { outputs: [shown(plotly), shown(vegaLite)] });
    const chat = await openChat([charts, ...earlier, ...(await answered())], { context: { surface: "tab" } });
    await chat.button("Export report").click();
    const { title, html } = await chat.next("report");
    assert.equal(title, "Rain in Seattle");

    const { page } = chat;
    await page.goto("about:blank");
    const requests: string[] = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.setContent(html);
    assert.match(
      await page.locator("main").innerText(),
      /Remark 0\.[^]*import pandas[^]*Wrote out\/rain\.png[^]*wettest/,
    );
    await page.locator(".rich-html").getByRole("cell", { name: "1232.8" }).waitFor();
    await page.locator("math").waitFor();
    const drawn = await page
      .locator("img")
      .evaluateAll((all: HTMLImageElement[]) => all.map((it) => it.naturalWidth > 0));
    assert.deepEqual(drawn, [true, true, true]);
    assert.equal(await page.getByRole("link", { name: "1,232.8" }).getAttribute("href"), "#cell-c1");
    assert.equal(await page.locator("script, button").count(), 0);
    assert.deepEqual(requests, []);
    await assertAccessible(page);
  });
});
