// Plain Python and R. A session needs a dozen of them, so each is a fork of a process that has only loaded libraries.
import { spawn } from "node:child_process";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { createInterface } from "node:readline";
import { SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { once, within } from "../support/waiting";
import type { Language } from "./session";

// Each forks for a port on its input. The fork runs each quoted line from that port, going on after an error, and
// answers an empty line when it gets to one.
const PYTHON = `
import copy, os, signal, socket, sys, types
class Host:
    def delegate(self, task, share):
        child, names = Host(), vars(sys.modules["__main__"])
        exec(task.split("<cell>")[1].split("</cell>")[0], {**copy.deepcopy({n: names[n] for n in share}), "host": child})
        return {"output": child.output}
    def submit_output(self, output):
        self.output = output
exec(sys.argv.pop())
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for port in sys.stdin:
    if os.fork(): continue
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    server, main = sys.modules["__main__"], types.ModuleType("__main__")
    sys.modules["__main__"] = main
    main.host = Host()
    channel = socket.create_connection(("127.0.0.1", int(port)))
    for line in channel.makefile():
        if line == "\\n": channel.send(b"\\n"); continue
        try: exec(eval(line), vars(main))
        except Exception: pass
    os._exit(0)`;
const R = `local({
  serve <- compiler::cmpfun(function(port) {
    channel <- socketConnection("127.0.0.1", as.integer(port), blocking = TRUE, open = "r+", timeout = 3600)
    while (length(line <- readLines(channel, 1))) {
      if (nzchar(line)) try(eval(str2expression(eval(str2lang(line))), globalenv()), TRUE) else writeLines("", channel)
    }
  })
  compiler::enableJIT(0)
  ports <- file("stdin", "r")
  while (length(port <- readLines(ports, 1))) parallel::mcparallel(serve(port), detached = TRUE)
})`;

/** Which interpreter, and the slow imports that it makes before it forks. */
export interface Runtime {
  python: string;
  imports: string[];
}

export interface Place {
  folder: string;
  variables: NodeJS.Dict<string>;
}

const parents = new Map<string, NodeJS.WritableStream>();

/** The input of the process that forks. It ends with this one. */
function parentFor(language: Language, { python, imports }: Runtime) {
  const [program, ...args] =
    language === "r"
      ? [SCIENCE_RSCRIPT, `${temporaryFolder({ "fork.R": R })}/fork.R`]
      : [python, "-B", "-c", PYTHON, imports.join("\n")];
  const key = language === "r" ? language : [program, ...imports].join();
  if (!parents.has(key)) {
    const env = { ...process.env, MPLBACKEND: "agg" };
    const child = spawn(program, args, { cwd: temporaryFolder(), env, stdio: ["pipe", "ignore", "ignore"] });
    child.unref();
    parents.set(key, (child.stdin as Socket).unref());
  }
  return parents.get(key)!;
}

export class Interpreter {
  readonly #answers;
  #queued: string[] = [];

  private constructor(
    private readonly channel: Socket,
    private readonly hasFigures: boolean,
  ) {
    this.#answers = createInterface(channel)[Symbol.asyncIterator]();
  }

  static async start(language: Language, runtime: Runtime, { folder, variables }: Place) {
    const server = createServer({ noDelay: true });
    await once(server.listen(0, "127.0.0.1"), "listening");
    parentFor(language, runtime).write(`${(server.address() as AddressInfo).port}\n`);
    const [channel] = await once(server, "connection", `plain ${language} to start`).finally(() => server.close());
    const interpreter = new Interpreter(channel, language === "python" && runtime.imports.join().includes("pyplot"));
    const quote = JSON.stringify;
    const os = "__import__('os')";
    interpreter.queue(language === "r" ? `setwd(${quote(folder)})` : `${os}.chdir(${quote(folder)})`);
    for (const [name, value] of Object.entries(variables)) {
      const [key, text] = [quote(name), quote(value)];
      interpreter.queue(language === "r" ? `Sys.setenv(${key} = ${text})` : `${os}.environ[${key}] = ${text}`);
    }
    return interpreter;
  }

  queue(code: string) {
    this.#queued.push(`${JSON.stringify(code)}\n`);
  }

  /** Runs what is queued. */
  async flush() {
    const lines = this.#queued.splice(0).join("");
    if (lines === "") return;
    this.channel.write(`${lines}\n`);
    const { done } = await within(this.#answers.next(), `a plain interpreter to run ${lines}`);
    if (done) throw new Error(`A plain interpreter ended in ${lines}`);
  }

  /** As in a notebook, a cell's figures are closed when it ends. */
  endCell() {
    if (this.hasFigures) this.queue("__import__('matplotlib.pyplot').pyplot.close('all')");
    return this.flush();
  }

  async end() {
    if (!this.channel.closed) await once(this.channel.end(), "close", "a plain interpreter to end");
  }
}
