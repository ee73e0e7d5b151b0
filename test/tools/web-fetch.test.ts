// Every name here resolves, through the injected resolver, to a server of the test's own on loopback.
import assert from "node:assert/strict";
import type { RequestListener } from "node:http";
import { gzipSync } from "node:zlib";
import { isPublicAddress, type Network } from "../../src/core/tools/web/download";
import { webFetchTool } from "../../src/core/tools/web/web-fetch";
import { once } from "../support/waiting";
import { call, NEVER } from "./calling";
import { serve } from "./loopback";

const LOCAL = { resolve: async () => ["127.0.0.1"], proxy: { httpProxy: "", httpsProxy: "" } };

async function fetchFrom(listener: RequestListener, args = {}, network: Partial<Network> = {}) {
  using site = await serve(listener);
  const tool = webFetchTool({ ...LOCAL, isPublic: () => true, ...network });
  return (await call(tool, { url: `http://site.test:${site.port}/a/`, ...args })).text.replaceAll(`:${site.port}`, "");
}

const page =
  (type: string, body: string | Buffer, headers = {}): RequestListener =>
  (_, response) =>
    response.writeHead(200, { "content-type": type, ...headers }).end(body);

describe("which addresses are public", () => {
  it("leaves out local, private and reserved ones, however they are written", () => {
    const v4 =
      "0.0.0.0 127.8.9.1 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.64.0.1 198.18.0.1 224.0.0.1 240.0.0.1";
    const v6 = ":: ::1 fe80::1%eth0 fd00::1 ff02::1 ::ffff:a00:1 ::a00:1 64:ff9b::a00:1 2002:a00:1:: 2001:db8::1";
    assert.deepEqual([...`${v4} ${v6}`.split(" "), "", "name"].filter(isPublicAddress), []);
  });

  it("takes the others", () => {
    const addresses = ["11.0.0.1", "172.32.0.1", "2600::1", "::ffff:b00:1", "64:ff9b::b00:1"];
    assert.deepEqual(addresses.filter(isPublicAddress), addresses);
  });
});

describe("web_fetch", () => {
  it("needs approval, and takes only a plain http or https URL", async () => {
    const tool = webFetchTool(LOCAL);
    assert.equal(tool.effect, "external");
    for (const url of ["file:///a.txt", "data:,x", "site.test", "http://me:pw@site.test/"]) {
      await assert.rejects(tool.prepare({ url }, NEVER), /not the address of a public page/);
    }
  });

  it("sends nothing to this machine, by name or by number", async () => {
    using own = await serve(page("text/plain", "private"));
    for (const host of ["site.test", "127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
      await assert.rejects(call(webFetchTool(LOCAL), { url: `http://${host}:${own.port}/` }), {
        code: "tool.not-public",
      });
    }
    assert.deepEqual(own.paths, []);
  });

  it("does not follow a redirect to a private address", async () => {
    using inner = await serve(page("text/plain", "private"));
    for (const host of ["inner.test", "127.0.0.1"]) {
      let checks = 0;
      const isPublic = (address: string) => checks++ === 0 || isPublicAddress(address);
      const location = `http://${host}:${inner.port}/`;
      const fetching = fetchFrom((_, response) => response.writeHead(302, { location }).end(), {}, { isPublic });
      await assert.rejects(fetching, { code: "tool.not-public", message: new RegExp(host) });
    }
    assert.deepEqual(inner.paths, []);
  });

  it("refuses a name with one private address among its answers", async () => {
    const answers = [true, false];
    const network = { resolve: async () => ["127.0.0.1", "127.0.0.1"], isPublic: () => answers.shift()! };
    await assert.rejects(fetchFrom(page("text/plain", ""), {}, network), { code: "tool.not-public" });
  });

  it("follows a few redirects, and names where it arrived", async () => {
    const moved: RequestListener = (request, response) =>
      request.url === "/b" ? response.end("here") : response.writeHead(301, { location: "../b" }).end();
    assert.equal(await fetchFrom(moved), "http://site.test/b: 4 B\nhere");
    await assert.rejects(
      fetchFrom((_, response) => response.writeHead(307, { location: "/" }).end()),
      /more than 5/,
    );
  });

  it("turns HTML into text, with its links and tables", async () => {
    const html = `<style>p{}</style><script>run()</script><h1>Rain &amp; snow</h1><a href="b.csv">data</a>
      <table><tr><th>Year<th>mm<tr><td>2014<td colspan=999999999>1232.8</table>${"<div>".repeat(20_000)}`;
    const text = await fetchFrom(page("text/html", html));
    assert.match(text, /\nRain & snow\s+data \[http:\/\/site\.test\/a\/b\.csv\]\s+Year \| mm \| ?\n2014 \| 1232\.8/);
    assert.doesNotMatch(text, /run\(\)|p\{\}/);
  });

  it("decodes the declared character set", async () => {
    assert.match(await fetchFrom(page("text/plain; charset=shift_jis", Buffer.from([0x89, 0x4a]))), /\n雨$/);
    assert.match(await fetchFrom(page("text/html", Buffer.from("<meta charset=iso-8859-1>\x80", "latin1"))), /\n€$/);
    assert.match(await fetchFrom(page("text/plain; charset=klingon", "charset=latin1 é")), / é$/);
  });

  it("gives a long page in parts", async () => {
    const long = page("text/plain", `${"a".repeat(20_000)}end`);
    assert.match(await fetchFrom(long), /a\n.*Continue with offset 20000/);
    assert.match(await fetchFrom(long, { offset: 20_000 }), /\nend$/);
  });

  it("stops at the size limit, also when the page is compressed or never ends", async () => {
    const packed = page("text/plain", gzipSync(Buffer.alloc(30_000_000, "a")), { "content-encoding": "gzip" });
    const endless: RequestListener = (_, response) => {
      const more = () => response.write("a".repeat(100_000), (error) => error || setImmediate(more));
      more();
    };
    for (const listener of [packed, endless]) {
      assert.match(await fetchFrom(listener, { offset: 1_999_999 }), /the first 2.0 MB\na\n.*over the size limit/);
    }
  });

  it("explains what it cannot read", async () => {
    await assert.rejects(fetchFrom(page("application/pdf", "%PDF-1.7")), /a PDF document.*in a cell/);
    await assert.rejects(
      fetchFrom((_, response) => response.writeHead(404).end()),
      /HTTP 404/,
    );
    await assert.rejects(
      fetchFrom((request) => request.socket.destroy()),
      /could not be read \(other side closed/,
    );
  });

  it("goes through a proxy, under the same guard", async () => {
    using proxy = await serve(page("text/plain", "relayed"));
    const network = { ...LOCAL, proxy: { httpProxy: `http://127.0.0.1:${proxy.port}`, noProxy: "" } };
    const args = { url: `http://site.test:${proxy.port}/` };
    await assert.rejects(call(webFetchTool(network), args), { code: "tool.not-public" });
    assert.match((await call(webFetchTool({ ...network, isPublic: () => true }), args)).text, /relayed/);
    assert.deepEqual(proxy.paths, [args.url]);
  });

  it("drops its connection when it is stopped", async () => {
    using site = await serve(() => undefined);
    const stop = new AbortController();
    const tool = webFetchTool({ ...LOCAL, isPublic: () => true });
    const fetching = call(tool, { url: `http://site.test:${site.port}/` }, stop.signal);
    const [, response] = await once(site.server, "request");
    stop.abort();
    await Promise.all([assert.rejects(fetching, { name: "AbortError" }), once(response, "close")]);
  });
});
