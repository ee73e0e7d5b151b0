import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { messageOf } from "../../../base/errors";
import type { Log } from "../../../base/log";
import { abortable } from "../../../base/waiting";
import { newSeed, withHashSeed } from "../seeds";
import type { KernelProcess, Launch, LaunchRequest } from "./launcher";
import { launchLocal, localLaunch, supervisorCommand } from "./local";
import { startProcess } from "./process";

/** Slow to import, and known to be safe to fork once imported. */
const FORKABLE = ["numpy", "pandas", "pyarrow", "scipy", "sklearn"];
/** Bridges the moment between one child's end and the start of the next in the queue. */
const LINGER_MS = 200;

type Place = Pick<LaunchRequest, "python" | "workspace">;

/** Starts local kernels that need the same libraries by forking a process that has imported them. */
export class Templates {
  readonly #current = new Map<string, Template>();
  readonly #all = new Set<Template>();

  constructor(
    private readonly log: Log,
    private readonly platform = process.platform,
  ) {}

  /** Where forking is unsafe, gains nothing or fails, the same interpreter starts in the usual way. */
  async launch(request: LaunchRequest, preload: string[]): Promise<Launch> {
    const template = this.#templateFor(request, preload);
    if (!template) return launchLocal(request);
    try {
      return localLaunch(await template.fork(request.signal), request);
    } catch (error) {
      request.signal.throwIfAborted();
      this.log.debug(`A kernel could not be forked from a template. ${messageOf(error)}`);
      return launchLocal(request);
    }
  }

  /** Has the libraries imported now, and kept until `wanted` resolves. */
  warm(place: Place, preload: string[], wanted: Promise<unknown>): void {
    this.#templateFor(place, preload)?.holdUntil(wanted);
  }

  /** To be called once the kernels have ended. */
  async close(): Promise<void> {
    await Promise.all([...this.#all].map((template) => template.close()));
  }

  #templateFor({ python, workspace }: Place, preload: string[]): Template | null {
    const modules = FORKABLE.filter((name) => preload.includes(name));
    if (this.platform !== "linux" || modules.length === 0) return null;
    const key = JSON.stringify([python.interpreter, python.variables, workspace, modules]);
    const current = this.#current.get(key);
    if (current?.open) return current;
    const command = [...supervisorCommand(python.interpreter), "template", String(process.pid), ...modules];
    // Its forks cannot hash strings with another seed, so their generations share this one.
    const variables = withHashSeed(python.variables, newSeed());
    const template = new Template(startProcess(command, { variables, cwd: workspace }));
    this.#current.set(key, template);
    this.#all.add(template);
    void template.process.ended.then(() => {
      this.#all.delete(template);
      if (this.#current.get(key) === template) this.#current.delete(key);
    });
    return template;
  }
}

/** Lives as long as the kernels forked from it, so that a package installed later is not hidden by it for long. */
class Template {
  open = true;
  readonly #address: Promise<string>;
  #users = 0;
  #ready = false;
  #linger: NodeJS.Timeout | undefined;

  constructor(readonly process: KernelProcess) {
    process.input.on("error", () => undefined);
    this.#address = new Promise((resolve, reject) => {
      createInterface(process.output).on("line", (line) => {
        if (!line.startsWith("assay-template-")) return;
        this.#ready = true;
        resolve(`\0${line}`);
      });
      void process.ended.then(({ how, diagnostics }) => reject(new Error(`The template ${how}. ${diagnostics}`)));
    });
    // It may end before any kernel has asked for it.
    this.#address.catch(() => undefined);
  }

  async fork(signal: AbortSignal): Promise<KernelProcess> {
    const forked = abortable(this.#address, signal).then((address) => connectTo(address, signal));
    this.holdUntil(forked.then(({ ended }) => ended));
    return forked;
  }

  holdUntil(end: Promise<unknown>): void {
    this.#users += 1;
    clearTimeout(this.#linger);
    void end.then(this.#release, this.#release);
  }

  async close(): Promise<void> {
    this.open = false;
    clearTimeout(this.#linger);
    if (this.#ready) this.process.input.end();
    else this.process.kill();
    await this.process.ended;
  }

  readonly #release = (): void => {
    if (--this.#users === 0 && this.open) this.#linger = setTimeout(() => void this.close(), LINGER_MS);
  };
}

async function connectTo(path: string, signal: AbortSignal): Promise<KernelProcess> {
  const socket = connect({ path }).on("error", () => undefined);
  const ended = new Promise<void>((resolve) => socket.on("close", () => resolve()));
  try {
    // A supervisor begins with an empty line.
    const greeted = once(socket, "data", { signal }).then(() => true);
    if (!(await Promise.race([greeted, ended]))) throw new Error("The template closed the connection.");
  } catch (error) {
    socket.destroy();
    throw error;
  }
  const end = { how: "ended", diagnostics: "" };
  return { input: socket, output: socket, ended: ended.then(() => end), kill: () => socket.destroy() };
}
