import { spawn } from "node:child_process";
import { join } from "node:path";
import { openAssay, type Setup } from "./assay";
import { SDK_URL } from "./built";
import { makeVenv } from "./environments";
import { temporaryFolder } from "./folders";
import type { RecordedRequest, Responder, ScriptedReply } from "./model-server";
import { REPOSITORY } from "./toolchain";
import { within } from "./waiting";

export const SESSION = "sdk:default";

const roots = temporaryFolder();
process.env.ASSAY_ENV_ROOTS = roots;

/** Two venvs on one base Python, known by these names. Each has a module that the other lacks. */
export const alpha = makeVenv(join(roots, "alpha"), { "only_alpha.py": "" });
export const beta = makeVenv(join(roots, "beta"), { "only_beta.py": "" });

/** Like `openAssay`, on a bare venv, which starts sooner. */
export function openAgent(setup: Setup = {}) {
  return openAssay({ env: alpha.interpreter, ...setup });
}

/**
 * A script for several agents at once. Each is known by the latest of these keys that a message to it begins with,
 * and gets that plan's replies in turn. Requests without a system prompt are sub-calls.
 */
export function plans(byTask: Record<string, (ScriptedReply | Responder)[]>, subCall?: Responder): Responder {
  return (request) => {
    if (request.system === "" && subCall) return subCall(request);
    const keyOf = ({ role, text }: RecordedRequest["messages"][number]) =>
      role === "user" ? Object.keys(byTask).find((key) => text.startsWith(key)) : undefined;
    const start = request.messages.findLastIndex(keyOf);
    const turn = request.messages.slice(start).filter(({ role }) => role === "assistant").length;
    const reply = start < 0 ? undefined : byTask[keyOf(request.messages[start])!][turn];
    if (reply === undefined) return { status: 400, message: `No plan has a reply to: ${request.last}` };
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** A reply that is held until `release` is called. `asked()` resolves when it is first requested. */
export function gate(reply: ScriptedReply) {
  const asked = Promise.withResolvers<void>();
  const released = Promise.withResolvers<void>();
  const responder: Responder = async () => {
    asked.resolve();
    await released.promise;
    return reply;
  };
  return Object.assign(responder, {
    asked: () => within(asked.promise, "a request for the held reply"),
    release: () => released.resolve(),
  });
}

/** Runs a program on the SDK in a process of its own, with `assay` open. */
export function startHost(where: { configPath: string; workspace: string }, program: string) {
  const options = { workspace: where.workspace, env: alpha.interpreter, approval: "auto" };
  const source = `
    import { Assay } from ${JSON.stringify(SDK_URL)};
    const assay = await Assay.fromConfig(${JSON.stringify(where.configPath)}, ${JSON.stringify(options)});
    ${program}`;
  const host = spawn(process.execPath, ["--input-type=module", "-e", source], {
    cwd: REPOSITORY,
    stdio: ["ignore", "inherit", "inherit"],
  });
  const exit = new Promise<number | null>((resolve) => host.on("exit", resolve));
  const exited = () => within(exit, "the program to end");
  const kill = () => {
    host.kill("SIGKILL");
    return exited();
  };
  return { exited, kill };
}
