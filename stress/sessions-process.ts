// Plays the sessions whose seeds sessions.ts sends.
import { generate, SHARES } from "../test/oracle/generate";
import { judge } from "../test/oracle/judge";
import { judgeRefreshes } from "../test/oracle/refreshes";

const always = process.env.ASSAY_ORACLE_WITH?.split(",") ?? [];
const unknown = always.filter((name) => !Object.hasOwn(SHARES, name));
if (unknown.length > 0)
  throw new Error(`ASSAY_ORACLE_WITH takes ${Object.keys(SHARES).join(", ")}, not ${unknown.join(", ")}.`);
const shares = Object.fromEntries(always.map((name) => [name, 100]));

const play = (seed: number) =>
  process.argv[2] === "marks"
    ? judge(generate(seed, shares), { sparing: true })
    : judgeRefreshes(generate(seed, shares));

process.on("message", (seed: number) => void play(seed).then((observations) => process.send!(observations)));
process.on("disconnect", () => process.exit());
