import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { once } from "./waiting";

/** The test's end of the line to the driver extension. Each new extension host connects again. */
export class ExtensionHost {
  readonly address = join(process.platform === "win32" ? "\\\\.\\pipe" : tmpdir(), `assay-${randomUUID().slice(0, 8)}`);
  #socket: Socket | undefined;
  #calls = 0;
  #running = 0;
  readonly #events = new EventEmitter();
  readonly #server = createServer((socket) => {
    this.#running += 1;
    this.#socket = socket.unref().on("close", () => (this.#running -= 1));
    // A host that exits resets the connection, which is no fault.
    createInterface(socket)
      .on("error", () => socket.destroy())
      .on("line", (line) => {
        const answer = JSON.parse(line);
        this.#events.emit(`answer ${answer.id}`, answer);
      });
    this.#events.emit("connected");
  })
    .listen(this.address)
    .unref();

  get running() {
    return this.#running > 0;
  }

  /** Resolves when the next extension host has started. */
  async started() {
    await once(this.#events, "connected", "an extension host");
  }

  async call(source: string, args: unknown[]) {
    const id = ++this.#calls;
    if (!this.#socket?.writable) throw new Error("No extension host is running.");
    this.#socket.write(`${JSON.stringify({ id, source, args })}\n`);
    const [{ result, error }] = await once(this.#events, `answer ${id}`, `the result of ${source}`);
    if (error) throw new Error(`In the extension host: ${error}`);
    return result;
  }

  close() {
    this.#server.close();
  }
}
