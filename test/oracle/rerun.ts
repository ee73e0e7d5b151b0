// The truth: what the cells give under plain Python and R, in a copy of today's workspace. Assay has no part in it.
import { spawn } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { parseEnv } from "node:util";
import { temporaryFolder } from "../support/folders";
import { SCIENCE, SCIENCE_PYTHON } from "../support/toolchain";
import { within } from "../support/waiting";
import { writtenBy, type KernelName, type Step } from "./session";
import { World, type Bytes } from "./world";

const DONE = "-- done --";

/** Each runs the code on a line of its input, which is a quoted string, and goes on after an error. */
const LOOPS = {
  python: [
    SCIENCE_PYTHON,
    "-B",
    "-c",
    `import sys
names = {"__name__": "__main__"}
for line in sys.stdin:
    try: exec(eval(line), names)
    except Exception: pass
    print("${DONE}", flush=True)`,
  ],
  r: [
    join(SCIENCE, "bin", "Rscript"),
    "-e",
    `local({ input <- file("stdin", "r"); while (length(line <- readLines(input, 1))) {` +
      ` try(eval(parse(text = eval(str2lang(line))), globalenv())); writeLines("${DONE}"); flush(stdout()) } })`,
  ],
};

class Interpreter {
  readonly #child;
  readonly #lines;
  readonly #ended;

  constructor(language: KernelName["language"], world: World) {
    const [program, ...args] = LOOPS[language];
    const env = { ...process.env, ...parseEnv(world.read(".env")?.toString() ?? ""), PYTHONDONTWRITEBYTECODE: "1" };
    this.#child = spawn(program!, args, { cwd: world.folder, env, stdio: ["pipe", "pipe", "ignore"] });
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]();
    this.#ended = new Promise((resolve) => this.#child.on("close", resolve));
  }

  async run(code: string) {
    this.#child.stdin.write(`${JSON.stringify(code)}\n`);
    for (;;) {
      const { done, value } = await within(this.#lines.next(), `a plain interpreter to run ${code}`);
      if (done) throw new Error(`A plain interpreter ended at ${code}`);
      if (value === DONE) return;
    }
  }

  async end() {
    this.#child.stdin.end();
    await within(this.#ended, "a plain interpreter to end");
  }
}

export interface Variant {
  /** Files that the cells rebuild as usual, but that every reader finds as they are today. */
  held?: string[];
  /** Whether the user's edits of results are made again, each at its point. Later cells took them as data. */
  edits?: boolean;
}

/**
 * The bytes that the steps give to each file that they write. They start from the user's files as those are today.
 * An action that now fails does not stop the rest of its cell, since a mark is about the statements behind one file.
 */
export async function rerun(today: World, steps: Step[], { held = [], edits = true }: Variant = {}) {
  const copy = new World(temporaryFolder());
  // Python would trust the compiled form of a module whose source has kept its size and time.
  cpSync(today.folder, copy.folder, { recursive: true, filter: (path) => !/__pycache__|\.assay$|-shm$/.test(path) });
  const built = new Map(today.originals);
  const made = new Map<string, Bytes>();
  const show = (path: string) => copy.write(path, held.includes(path) ? today.read(path) : built.get(path)!);
  for (const path of built.keys()) show(path);

  const interpreters = new Map<string, Interpreter>();
  try {
    for (const step of steps) {
      if (step.type === "cell") {
        const interpreter = interpreters.get(step.session) ?? new Interpreter(step.language, copy);
        interpreters.set(step.session, interpreter);
        for (const { code, writes } of step.actions) {
          if (writes && held.includes(writes)) copy.write(writes, built.get(writes)!);
          await interpreter.run(code);
          if (writes) built.set(writes, copy.read(writes));
          if (writes && held.includes(writes)) show(writes);
        }
        for (const path of writtenBy(step)) {
          copy.addVersion(path, built.get(path)!);
          made.set(path, built.get(path)!);
        }
      } else if (step.type === "restart" && !step.restore) {
        await interpreters.get(step.session)?.end();
        interpreters.delete(step.session);
      } else if (step.type === "change" && step.how === "put back") {
        // The user has chosen an earlier cell's work over a later one's, and that choice stands.
        built.set(step.path, copy.versions.get(step.path)![step.version]!);
        made.set(step.path, built.get(step.path)!);
        show(step.path);
      } else if (step.type === "change" && edits && today.edits.has(step)) {
        built.set(step.path, today.edits.get(step)!);
        show(step.path);
      }
    }
    return made;
  } finally {
    await Promise.all([...interpreters.values()].map((interpreter) => interpreter.end()));
    rmSync(copy.folder, { recursive: true });
  }
}
