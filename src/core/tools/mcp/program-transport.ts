import { ReadBuffer, serializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { JSONRPCMessage } from "@modelcontextprotocol/sdk/types.js";
import { execa } from "execa";
import { messageOf } from "../../../base/errors";

const GRACE_MS = 1000;
const MAX_MESSAGE_BYTES = 32_000_000;
const KEPT_STDERR_CHARS = 600;

export interface Program {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

/**
 * MCP over a program's standard streams. The SDK's own transport ends only the process that it started, which for
 * `npx` or `uvx` is not the server, and does not say why a server went away.
 */
export class ProgramTransport implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: Transport["onmessage"];
  /** Why the program is gone, once it is. */
  ending: string | undefined;

  readonly #program: Program;
  readonly #buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });
  #running: { subprocess: ReturnType<typeof spawn>; ended: Promise<void> } | undefined;

  constructor(program: Program) {
    this.#program = program;
  }

  start(): Promise<void> {
    const subprocess = spawn(this.#program);
    let stderr = "";
    subprocess.stdout.on("data", (chunk: Buffer) => this.#receive(chunk));
    subprocess.stderr
      .setEncoding("utf8")
      .on("data", (text: string) => (stderr = (stderr + text).slice(-KEPT_STDERR_CHARS)));
    // What the server started would keep its pipes, and with them this process, open.
    subprocess.nodeChildProcess.once("exit", () => subprocess.kill("SIGKILL"));
    const ended = subprocess.then(({ exitCode, signal, originalMessage }) => {
      const status = exitCode === undefined ? signal : `exit code ${exitCode}`;
      const how =
        status === undefined ? `it could not be started: ${originalMessage ?? ""}` : `it ended with ${status}`;
      this.ending ??= stderr.trim() === "" ? how : `${how}: ${stderr.trim()}`;
      this.onclose?.();
    });
    this.#running = { subprocess, ended };
    return Promise.resolve();
  }

  /** A write that fails shows as the program's end. */
  send(message: JSONRPCMessage): Promise<void> {
    this.#running?.subprocess.stdin.write(serializeMessage(message), () => undefined);
    return Promise.resolve();
  }

  async close(): Promise<void> {
    if (!this.#running) return;
    const { subprocess, ended } = this.#running;
    subprocess.stdin.end();
    const timer = setTimeout(() => subprocess.kill(), GRACE_MS);
    await ended;
    clearTimeout(timer);
  }

  #receive(chunk: Buffer): void {
    try {
      this.#buffer.append(chunk);
    } catch {
      this.ending = `it sent a message of over ${MAX_MESSAGE_BYTES / 1e6} MB`;
      this.#running?.subprocess.kill("SIGKILL");
    }
    for (;;) {
      try {
        const message = this.#buffer.readMessage();
        if (message === null) return;
        this.onmessage?.(message);
      } catch (error) {
        this.onerror?.(new Error(`A line of its output is not a message: ${messageOf(error)}`));
      }
    }
  }
}

function spawn({ command, args, env, cwd }: Program) {
  return execa(command, args, {
    cwd,
    env,
    extendEnv: false,
    buffer: false,
    reject: false,
    killDescendants: true,
    forceKillAfterDelay: GRACE_MS,
  });
}
