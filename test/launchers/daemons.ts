import { spawn } from "node:child_process";
import { type AddressInfo, createServer } from "node:net";
import { eventually, once, within } from "../support/waiting";

export async function freePort() {
  await using server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** Runs a server in the foreground until `stop`, or the end of the tests. Rejects with its log if it exits first. */
export async function startDaemon([program, ...args]: string[], ready: (log: string) => unknown) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  const kill = () => void child.kill();
  process.on("exit", kill);
  let log = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => (log = (log + text).slice(-20_000)));
  const exited = new Promise((resolve) => child.on("exit", resolve));
  await Promise.race([exited, eventually(() => child.exitCode !== null || ready(log), `${program} to be ready`)]);
  if (child.exitCode !== null) throw new Error(`${program} exited:\n${log}`);
  return {
    async stop() {
      kill();
      await within(exited, `${program} to exit`);
    },
  };
}
