// Plays the sessions whose seeds sessions.ts sends.
import { generate } from "../test/oracle/generate";
import { judge } from "../test/oracle/judge";
import { judgeRefreshes } from "../test/oracle/refreshes";

const play = (seed: number) =>
  process.argv[2] === "marks" ? judge(generate(seed), { sparing: true }) : judgeRefreshes(generate(seed));

process.on("message", (seed: number) => void play(seed).then((observations) => process.send!(observations)));
process.on("disconnect", () => process.exit());
