import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { elapsedMs } from "../bench/measure";
import { openAgent, plans } from "../test/support/agents";
import { cell } from "../test/support/model-server";
import { SEED } from "../test/support/seeded";
import { eventually } from "../test/support/waiting";
import { launchHost } from "./site";

const KILLS = 200;

const script = plans(
  {
    Turn: [
      cell("rows = list(range(1000))\nprint(len(host.delegate(['Write', 'Spawn'], share=['rows'])), llm_query('a'))"),
      "Done.",
    ],
    Write: [cell("open('child.txt', 'w').write(str(rows))"), "Written."],
    Spawn: [cell("import subprocess; subprocess.Popen(['sleep', '600'])"), "Spawned."],
  },
  () => "Answered.",
);

it(`${KILLS} SIGKILLs at random moments lose no acknowledged turn, and leave no process and no open generation`, async () => {
  const site = await openAgent({ script });
  await site.assay.close();
  const acknowledged: { sessionKey: string; turn: string }[] = [];
  let abandoned = 0;

  const start = (round: number) =>
    launchHost(
      site,
      `const assay = await open();
       const sessionKey = "session ${round % 20}";
       for (let i = 0; ; i++) {
         const turn = "Turn ${round}." + i;
         if ((await assay.run(turn, { sessionKey })).content !== "Done.") throw new Error("The run did not complete.");
         report({ sessionKey, turn });
       }`,
    );
  // The first host shows how long two turns take. Each then dies after a random share of that time.
  let twoTurnsMs = 0;
  const shares = await fc.sample(fc.noBias(fc.nat(1000)), { seed: SEED, numRuns: KILLS });

  for (const [round, share] of shares.entries()) {
    const host = start(round);
    if (round === 0) twoTurnsMs = await elapsedMs(() => eventually(() => host.reports.length >= 2));
    // Chance alone kills most hosts before they have a turn to lose.
    if (round % 3 === 0) await eventually(() => host.reports.length >= 1);
    await sleep((twoTurnsMs * share) / 1000);
    host.kill();
    assert.equal(await host.ended, null, "The host ended by itself.");
    for (let waitedMs = 0; host.processes().length > 0 && waitedMs < 10_000; waitedMs += 20) await sleep(20);
    assert.deepEqual(host.processes(), [], `Processes remain after round ${round}.`);
    acknowledged.push(...host.reports);
    site.server.requests.length = 0;

    // Every other round is left for the next host to recover, which may be killed while it does.
    if (round % 2 === 0) continue;
    const { assay, core } = await openAgent(site);
    assert.equal(core.services.store.db.pragma("integrity_check", { simple: true }), "ok");
    const generations = assay.provenance.generations();
    assert.deepEqual(
      generations.filter(({ endedAt }) => endedAt === null),
      [],
    );
    abandoned = generations.filter(({ endedReason }) => endedReason === "abandoned").length;
    for (const [sessionKey, turns] of Map.groupBy(acknowledged, (row) => row.sessionKey)) {
      const stored = assay.sessions.get(sessionKey)!.messages.map(({ content }) => content);
      for (const { turn } of turns)
        assert.equal(stored.includes(turn) && stored[stored.indexOf(turn) + 3], "Done.", turn);
    }
    await assay.close();
  }
  assert.ok(acknowledged.length > 0 && abandoned > 0, "No kill came after a turn, or none during one.");
  console.log(`    ${acknowledged.length} acknowledged turns, ${abandoned} abandoned generations`);
});
