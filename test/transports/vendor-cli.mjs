// Stands in for a vendor's command: `node vendor-cli.mjs NAME ARGUMENTS...`. It takes the arguments that the real one
// takes, and has its quirks. The far side is the folder FAR_SIDE, with none of the caller's variables.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";

const [name, ...args] = process.argv.slice(2);
const after = (word) => args.slice(args.indexOf(word) + 1);
const shell = (line) => ["/bin/sh", "-c", line];

const VENDORS = {
  kubectl() {
    assert.equal(args.slice(0, args.indexOf("--")).join(" "), "exec --stdin --quiet --namespace=science lab");
    return { command: after("--") };
  },
  e2b() {
    assert.deepEqual(args.slice(0, -1), ["sandbox", "exec", "lab"]);
    return { command: shell(args.at(-1)), textOnly: true };
  },
  prime() {
    assert.deepEqual(args.slice(0, 5), ["sandbox", "ssh", "lab", "--", "-T"]);
    process.stdout.write("Connecting to sandbox…\n\u001b[32m✓\u001b[0m Ready");
    return { command: shell(args.at(-1)), losesExitCode: true };
  },
  // Daytona's gateway.
  ssh() {
    const [user] = after("-l");
    if (user !== "good-token") {
      console.error(`${user}@${args.at(-2)}: Permission denied (publickey).`);
      process.exit(255);
    }
    return { command: shell(args.at(-1)), losesStderr: true, losesEndOfInput: true };
  },
};

const { command, textOnly, losesExitCode, losesStderr, losesEndOfInput } = VENDORS[name]();
const { FAR_SIDE, PATH } = process.env;
// In a session of its own, which no signal to this process reaches.
const far = spawn(command[0], command.slice(1), { cwd: FAR_SIDE, env: { PATH, HOME: FAR_SIDE }, detached: true });
if (textOnly) for (const stream of [far.stdout, far.stderr]) stream.setEncoding("utf8");
far.stdin.on("error", () => undefined);
process.stdin.pipe(far.stdin, { end: !losesEndOfInput });
far.stdout.pipe(process.stdout);
if (losesStderr) far.stderr.resume();
else far.stderr.pipe(process.stderr);
far.on("close", (code) => process.stdout.write("", () => process.exit(losesExitCode ? 0 : (code ?? 1))));
