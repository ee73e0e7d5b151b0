import assert from "node:assert/strict";
import { openAgent } from "../test/support/agents";
import { temporaryFolder } from "../test/support/folders";
import { launchHost } from "./site";

const ATTEMPT = `const attempt = (work) => Promise.resolve().then(work).then(() => "done", (error) => error.code + ": " + error.message);`;
const KEPT = `report(assay.sessions.get("sdk:default").messages.slice(0, 2).map(({ content }) => content));`;
const under = (...mounts: string[]) => ["bwrap", "--dev-bind", "/", "/", ...mounts];

it("a full disk gives clear errors, loses nothing that was stored, and work goes on once there is room", async () => {
  const home = temporaryFolder();
  const program = `${ATTEMPT}
    let assay = await open();
    await assay.run("Before");
    await assay.execute("kept = 1");
    assay.memory.write("Remembered");
    const ballast = process.env.ASSAY_HOME + "/ballast";
    await attempt(() => { for (;;) fs.appendFileSync(ballast, Buffer.alloc(4096)); });
    const large = "x".repeat(2e6);
    report([
      await attempt(() => assay.run(large)),
      await attempt(() => assay.execute("#" + large)),
      await attempt(() => assay.sessions.ingest("other", [{ role: "user", content: large }])),
      await attempt(() => assay.memory.write(large)),
    ]);
    fs.rmSync(ballast);
    report([(await assay.run("After")).content, (await assay.execute("kept")).value, assay.memory.read()]);
    await assay.close();
    assay = await open();
    ${KEPT}
    await assay.close();`;
  const host = launchHost(await openAgent({ script: () => "Fine." }), program, {
    home,
    prefix: under("--size", "16000000", "--tmpfs", home),
  });
  assert.equal(await host.ended, 0);
  const [errors, ...later] = host.reports;
  for (const error of errors) assert.match(error, /^store\.full: .*full/);
  assert.deepEqual(later, [
    ["Fine.", "1", "Remembered"],
    ["Before", "Fine."],
  ]);
});

it("a read-only data folder gives a clear error, and what it holds is there afterwards", async () => {
  const site = await openAgent({ script: ["Fine."] });
  await site.assay.run("Before");
  await site.assay.close();
  const home = process.env.ASSAY_HOME!;
  const refused = launchHost(site, `${ATTEMPT} report(await attempt(open));`, {
    prefix: under("--ro-bind", home, home),
  });
  await refused.ended;
  assert.match(refused.reports[0], /^store\..*read-only/);
  const later = launchHost(site, `const assay = await open(); ${KEPT} await assay.close();`);
  await later.ended;
  assert.deepEqual(later.reports, [["Before", "Fine."]]);
});
