import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { temporaryFolder } from "../../test/support/folders";
import { SCIENCE_PYTHON } from "../../test/support/toolchain";

/** ipykernel on the same interpreter as Assay's kernels. jupyter.py says what each request gives. */
export class Jupyter {
  readonly #process = spawn(SCIENCE_PYTHON, [join(import.meta.dirname, "jupyter.py")], {
    cwd: temporaryFolder(),
    env: { ...process.env, IPYTHONDIR: temporaryFolder(), JUPYTER_DATA_DIR: temporaryFolder() },
    stdio: ["pipe", "pipe", "inherit"],
  });
  readonly #answers = createInterface(this.#process.stdout)[Symbol.asyncIterator]();
  readonly #closed = once(this.#process, "close");

  async ask(...request: ["start" | "run", string] | ["pid"]): Promise<number> {
    this.#process.stdin.write(`${JSON.stringify(request)}\n`);
    const answer = await this.#answers.next();
    if (answer.done) throw new Error("The Jupyter client has ended.");
    return Number(answer.value);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#process.stdin.end();
    await this.#closed;
  }
}
