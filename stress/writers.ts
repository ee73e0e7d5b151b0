import assert from "node:assert/strict";
import { openAgent } from "../test/support/agents";
import { launchHost } from "./site";

const DURATION_MS = 60_000;

const program = (name: string) => `
  const assay = await open();
  const until = Date.now() + ${DURATION_MS};
  for (let i = 0; Date.now() < until; i++) {
    const id = "${name}-" + i;
    await assay.run("asked " + id, { sessionKey: i % 5 ? "${name}" : "shared" });
    await assay.sessions.ingest("imports", [{ role: "user", content: "imported " + id }]);
    assay.memory.appendHistory("noted " + id);
    const { status, error } = await assay.execute("open('" + id + ".txt', 'w').write('" + id + "')", { sessionKey: "${name}" });
    if (status !== "ok") throw new Error(error?.message);
    report(id);
  }
  await assay.close();`;

it("four processes write to one workspace for a minute, with no lost or failed write", async () => {
  const site = await openAgent({
    script: ({ last }) => ((site.server.requests.length = 0), { text: `answered ${last.slice(0, 40)}`, usage: null }),
  });
  const hosts = ["a", "b", "c", "d"].map((name) => launchHost<string>(site, program(name)));
  assert.deepEqual(await Promise.all(hosts.map(({ ended }) => ended)), [0, 0, 0, 0]);

  const { sessions, memory, provenance } = site.assay;
  const stored = new Set([
    ...sessions.list().flatMap(({ key }) => sessions.get(key)!.messages.map(({ content }) => content)),
    ...memory.readHistory().flatMap(({ content }) =>
      content.startsWith("[RAW]")
        ? content
            .split("\n")
            .slice(1)
            .map((line) => JSON.parse(line).content)
        : content,
    ),
    ...(await provenance.artifacts()).map(({ path }) => path),
  ]);
  const ids = hosts.flatMap(({ reports }) => reports);
  const expected = ids.flatMap((id) => [
    `asked ${id}`,
    `answered asked ${id}`,
    `imported ${id}`,
    `noted ${id}`,
    `${id}.txt`,
  ]);
  assert.ok(hosts.every(({ reports }) => reports.length > 10));
  assert.deepEqual(
    expected.filter((item) => !stored.has(item)),
    [],
  );
  assert.equal(site.core.services.store.db.pragma("integrity_check", { simple: true }), "ok");
  console.log(`    ${expected.length} writes`);
});
