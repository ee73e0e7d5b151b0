// Plays the sessions whose seeds marks.ts sends.
import { generate } from "../test/oracle/generate";
import { judge } from "../test/oracle/judge";

process.on(
  "message",
  (seed: number) => void judge(generate(seed), { sparing: true }).then((observations) => process.send!(observations)),
);
process.on("disconnect", () => process.exit());
