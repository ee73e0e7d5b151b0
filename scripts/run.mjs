// The front of every npm script: `node scripts/run.mjs [--with PART,...] [ARGUMENTS FOR NODE]`.
// It sets up what is missing, then runs Node 22 with the arguments. Nothing here may need more than a bare Node 20.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { setUp } from "./setup/parts.mjs";
import { REPOSITORY, SetupError } from "./setup/programs.mjs";

const args = process.argv.slice(2);
const parts = args[0] === "--with" ? args.splice(0, 2)[1].split(",") : [];

try {
  const node = await setUp(parts);
  if (args.length > 0) hand(node, args);
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}

function hand(node, args) {
  const child = spawn(node, args, { cwd: REPOSITORY, stdio: "inherit" });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
