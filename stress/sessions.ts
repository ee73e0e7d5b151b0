// Many sessions of test/oracle, on all cores. docs/development.md lists the process variables that steer it.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { copyDist } from "../scripts/dist.mjs";
import { Tally, type Observation, type Outcome } from "../test/oracle/tally";
import { temporaryFolder } from "../test/support/folders";
import { SEED } from "../test/support/seeded";
import { REPOSITORY } from "../test/support/toolchain";

const JOBS = Number(process.env.ASSAY_ORACLE_JOBS ?? availableParallelism());
const SESSIONS_PER_PRINT = 50;

export function describeSessions(subject: "marks" | "refreshes", outcomes: Outcome[], usualCount: number) {
  const sessions = Number(process.env.ASSAY_ORACLE_SESSIONS ?? usualCount);
  const reports = join(REPOSITORY, ".cache", subject);
  describe(`${subject} in the sessions of seeds ${SEED} to ${SEED + sessions - 1}, beside plain Python and R`, () => {
    const tally = new Tally(outcomes);
    const seeds = Array.from({ length: sessions }, (_, index) => SEED + index);
    let played = 0;

    function record(seed: number, observations: Observation[]) {
      tally.add(observations);
      for (const [outcome, alike] of Map.groupBy(observations, ({ outcome }) => outcome)) {
        const file = join(reports, outcome.replace(/\W+/g, "-"), `${seed}.txt`);
        const report = alike.find(({ report }) => report !== null)?.report;
        rmSync(file, { force: true });
        if (!report) continue;
        mkdirSync(join(file, ".."), { recursive: true });
        writeFileSync(file, `${report}\n`);
      }
      if (++played % SESSIONS_PER_PRINT === 0 || played === sessions) {
        console.log(`  After ${played} sessions and ${Math.round(process.uptime())} s:\n${tally}`);
      }
    }

    /** Takes seeds until none is left. A process that dies costs only the session that it was playing. */
    async function work(sdk: string) {
      while (seeds.length > 0) {
        const env = { ...process.env, ASSAY_ORACLE_SDK: sdk };
        const child = fork(join(import.meta.dirname, "sessions-process.ts"), [subject], {
          env,
          execArgv: ["--import=tsx"],
          silent: true,
        });
        let lastWords = "";
        for (const stream of [child.stdout!, child.stderr!])
          stream.on("data", (text) => (lastWords = `${lastWords}${text}`.slice(-2000)));
        const ended = once(child, "exit").then(() => []);
        for (let seed; child.connected && (seed = seeds.shift()) !== undefined;) {
          child.send(seed);
          const [observations] = await Promise.race([once(child, "message"), ended]);
          record(
            seed,
            observations ?? [{ outcome: "broken session", report: `Seed ${seed} ended its process. ${lastWords}` }],
          );
        }
        if (child.connected) child.disconnect();
        await ended;
      }
    }

    before(async function () {
      // Each step has a deadline of its own.
      this.timeout(0);
      let sdk = process.env.ASSAY_ORACLE_SDK;
      if (!sdk) {
        const frozen = temporaryFolder();
        await copyDist(frozen);
        sdk = join(frozen, "dist", "sdk.js");
      }
      console.log(`  What goes wrong is written to ${reports}.`);
      await Promise.all(Array.from({ length: JOBS }, () => work(sdk)));
    });

    for (const outcome of outcomes) it(`keeps to the bound on: ${outcome}`, () => tally.assertWithinBound(outcome));
  });
}
