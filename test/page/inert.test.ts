import assert from "node:assert/strict";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "playwright-core";
import type { Entry } from "../../src/protocol/conversation";
import { once } from "../support/waiting";
import { approval, cell, openChat, printed, question, reply, shown } from "./chat";

describe("text from a model, a cell or a file name", () => {
  const requests: string[] = [];
  const elsewhere = createServer(({ url }, response) => {
    requests.push(url!);
    response.end();
  });
  let far: string;
  let markup: string;
  let entries: Entry[];

  before(async () => {
    await once(elsewhere.listen(0, "127.0.0.1"), "listening");
    far = `http://127.0.0.1:${(elsewhere.address() as AddressInfo).port}`;
    markup = `<script>ran = 1</script><img src="${far}/img" onerror="ran = 1"><a href="command:quit">quit</a>`;
    const links = `[command](command:quit) [script](javascript:ran=1) ![image](${far}/md) $\\href{command:quit}{x}$`;
    const html = `${markup}<style>@import "${far}/import"; b { background: u\\72l(${far}/css) }
      i::after { content: "\\3c/style>\\3cimg src=${far}/out>" }</style><b>bold</b>
      <link rel="stylesheet" href="${far}/link"><iframe src="${far}/frame"></iframe><video poster="${far}/poster"></video>
      <meta http-equiv="refresh" content="0;url=${far}/refresh"><form action="${far}/form"><button>Go</button></form>
      <svg onload="ran = 1"><image href="${far}/svg"/><a xlink:href="command:quit"><text>svg</text></a></svg>`;
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" onload="ran = 1"><image href="${far}/figure"/></svg>`;
    const vegaLite = { data: { url: `${far}/data.csv` }, mark: "point" };
    entries = [
      question("q", markup, [markup]),
      reply("a", `${markup}\n\n${links}`),
      cell("c", markup, {
        outputs: [
          printed(markup),
          shown({ "text/html": html }),
          shown({ "image/svg+xml": svg }),
          shown({ "text/markdown": links }),
          shown({ "application/vnd.vegalite.v5+json": JSON.stringify(vegaLite) }),
        ],
        error: { name: markup, message: markup, traceback: markup },
        artifacts: [{ path: markup, version: 1, sha256: "0", kind: "file", attribution: "observed" }],
        undoable: [markup],
      }),
      { id: "n", type: "notice", level: "error", text: markup },
    ];
  });
  after(() => void elsewhere.close());

  it("stays inert on the page, and no request leaves it", async () => {
    const chat = await openChat(entries, { sessions: [{ key: "k", title: markup, updatedAt: "2026-01-01" }] });
    await chat.page.getByText("charts here are offline").waitFor();
    await chat.page.getByText("bold").click();
    assert.equal(await chat.page.locator(".bubble p").textContent(), markup);
    assert.deepEqual(await liveElements(chat.page), []);
    await chat.send({ type: "show-sessions" });
    assert.equal(await chat.page.evaluate("window.ran"), undefined);
    assert.deepEqual(requests, []);
  });

  it("stays inert in a report, even without the report's own policy", async () => {
    const chat = await openChat(entries, { view: { title: `</title>${markup}` } });
    await chat.send({ type: "export-report" });
    const { html } = await chat.next("report");
    await chat.page.goto("about:blank");
    await chat.page.setContent(html.replace(/<meta http-equiv.*>/, ""));
    assert.equal(await chat.page.title(), `</title>${markup}`);
    assert.deepEqual(await liveElements(chat.page), []);
    assert.equal(await chat.page.evaluate("window.ran"), undefined);
    assert.deepEqual(requests, []);
  });

  it("is blocked by the content security policy, should it get past the page", async () => {
    const chat = await openChat();
    await chat.page.evaluate(async (markup) => {
      document.body.insertAdjacentHTML("beforeend", markup);
      await new Promise((resolve) => document.querySelector("img")!.addEventListener("error", resolve));
    }, markup);
    assert.equal(await chat.page.evaluate("window.ran"), undefined);
    assert.deepEqual(requests, []);
  });

  it("hands links to the host, and never follows them itself", async () => {
    const chat = await openChat([
      reply("a", `[site](${far}/a) [file](<my études/a b.csv>)`),
      cell("c", "x", { outputs: [shown({ "text/html": `<a href="${far}/b" data-file="/etc">inner</a>` })] }),
    ]);
    for (const name of ["site", "file", "inner"]) await chat.page.getByRole("link", { name }).click();
    assert.deepEqual(await chat.posted(), [
      { type: "open-link", href: `${far}/a` },
      { type: "open-file", path: "my études/a b.csv" },
      { type: "open-link", href: `${far}/b` },
    ]);
    assert.deepEqual(requests, []);
  });

  it("cannot restyle or cover the approval buttons", async () => {
    const cover = "position: fixed !important; inset: 0; z-index: 99999; width: 100vw; height: 100vh";
    const html = `<style>button { display: none } :host { ${cover} }</style><div style="${cover}">cover</div>`;
    const chat = await openChat(
      [cell("c1", "x", { outputs: [shown({ "text/html": html })] }), cell("c2", "y", { status: "waiting" })],
      { view: { approvals: [approval("c2", "y")] } },
    );
    await chat.button("Deny").click();
    assert.deepEqual(await chat.posted(), [{ type: "answer", approvalId: "approve-c2", decision: "deny" }]);
  });

  it("falls back to the plain form of HTML that is nothing but a script", async () => {
    const chat = await openChat([
      cell("c", "x", { outputs: [shown({ "text/html": "<div></div><script>draw()</script>" })] }),
    ]);
    assert.equal(await chat.page.locator(".outputs").innerText(), "<plain form>");
  });
});

/** The elements, in shadow roots too, that could run something or load something. */
function liveElements(page: Page) {
  return page
    .locator("main *")
    .evaluateAll((elements) =>
      elements
        .filter(
          ({ localName, attributes }) =>
            /^(script|iframe|link|meta|form|video)$/.test(localName) ||
            [...attributes].some(({ name, value }) =>
              /^on|^src=http|href=(command|javascript):/.test(`${name}=${value}`),
            ),
        )
        .map((element) => element.outerHTML),
    );
}
