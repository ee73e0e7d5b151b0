import { AssayError, messageOf } from "../../../base/errors";
import type { Launch } from "../launchers/launcher";
import { describeExit } from "./causes";
import { encodeFrame, FrameReader, type Frame } from "./frames";
import { Heartbeat } from "./heartbeat";
import { exitedSchema, type WorkerExit } from "./messages";

/** How long a process may outlive its closed input. The supervisor gives its worker two seconds of that. */
const EXIT_MS = 8_000;
const REQUEST_REMEDY = "Correct that and try again, or restart the kernel.";
const NOISE_LINES = 20;

/** Answers a request or takes a notification. Throwing at once means that the message broke the protocol. */
export type Listener = (method: string, params: unknown, id: number | undefined) => unknown;

/** JSON-RPC with one supervisor, for as long as its process lives. */
export class Connection {
  /** Resolves to the cause, as a sentence, once the process is gone. */
  readonly ended: Promise<string>;
  listener: Listener = () => undefined;
  /** The latest lines that were not frames. */
  readonly noise: string[] = [];
  readonly #pending = new Map<number, PromiseWithResolvers<unknown>>();
  #lastId = 0;
  #open = true;
  #cause: string | undefined;
  #exit: WorkerExit | undefined;
  #gone: AssayError | undefined;
  #heartbeat: Heartbeat | undefined;
  #killTimer: NodeJS.Timeout | undefined;

  constructor(private readonly launch: Launch) {
    const { input, output } = launch.process;
    const reader = new FrameReader();
    // A failed pipe is reported through the end of the process, which knows the cause.
    input.on("error", () => this.#stop());
    output.on("error", () => this.#stop());
    output.on("end", () => this.#stop());
    output.on("data", (chunk: Buffer) => {
      this.#heartbeat?.heard();
      for (const line of reader.read(chunk)) {
        if (line.type === "frame") this.#receive(line.frame);
        else if (line.type === "broken") this.close(`The kernel sent ${line.problem}.`);
        else if (this.noise.push(line.text) > NOISE_LINES) this.noise.shift();
      }
    });
    this.ended = this.#awaitEnd();
  }

  /** False from the moment that the kernel is known to be ending. */
  get open(): boolean {
    return this.#open;
  }

  /** The result rejects with `kernel.request` for the worker's refusal, and with `kernel.ended` if it dies first. */
  call(method: string, params: unknown, during?: number): { id: number; result: Promise<unknown> } {
    const id = ++this.#lastId;
    if (this.#gone) return { id, result: Promise.reject(this.#gone) };
    this.#send({ method, id, params, during });
    const pending = Promise.withResolvers<unknown>();
    this.#pending.set(id, pending);
    return { id, result: pending.promise };
  }

  notify(method: string, params: unknown = {}): void {
    this.#send({ method, params });
  }

  startHeartbeat(timeoutMs: number): void {
    const giveUp = (): void => {
      this.close(`The connection to the kernel was lost: it did not answer for ${timeoutMs / 1000} seconds.`);
      this.launch.process.kill();
    };
    if (this.#open) this.#heartbeat = new Heartbeat(timeoutMs, () => this.notify("ping"), giveUp);
  }

  /** Ends the kernel with its process tree. The first cause stands. */
  close(cause: string): void {
    if (!this.#open) return;
    this.#cause = cause;
    // Some transports do not pass on the end of the input.
    this.notify("shutdown");
    this.#stop();
  }

  #stop(): void {
    if (!this.#open) return;
    this.#open = false;
    this.#heartbeat?.stop();
    this.launch.process.input.end();
    this.#killTimer = setTimeout(() => this.launch.process.kill(), EXIT_MS);
  }

  async #awaitEnd(): Promise<string> {
    const end = await this.launch.process.ended;
    this.#stop();
    clearTimeout(this.#killTimer);
    const cause =
      this.#cause ?? (await this.launch.explain?.(end).catch(() => undefined)) ?? describeExit(this.#exit, end);
    this.#gone = new AssayError("kernel.ended", cause, { remedy: "The next cell starts a new kernel." });
    for (const pending of this.#pending.values()) pending.reject(this.#gone);
    this.#pending.clear();
    return cause;
  }

  #receive({ id, method, params, result, error }: Frame): void {
    try {
      if (method === "exited") {
        this.#exit = exitedSchema.parse(params);
        this.#stop();
      } else if (method !== undefined) {
        const answer = this.listener(method, params, id);
        if (id !== undefined) void this.#respond(id, answer);
      } else if (id !== undefined) {
        const pending = this.#pending.get(id);
        this.#pending.delete(id);
        if (error) pending?.reject(new AssayError("kernel.request", error.message, { remedy: REQUEST_REMEDY }));
        else pending?.resolve(result ?? null);
      }
    } catch (fault) {
      this.close(`The kernel sent a malformed ${String(method)} message: ${messageOf(fault)}`);
    }
  }

  async #respond(id: number, answer: unknown): Promise<void> {
    try {
      this.#send({ id, result: (await answer) ?? null });
    } catch (fault) {
      const error = { code: -32000, message: messageOf(fault) };
      this.#send({ id, error });
    }
  }

  #send(frame: Parameters<typeof encodeFrame>[0]): void {
    if (this.#open) this.launch.process.input.write(encodeFrame(frame));
  }
}
