import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { CLI } from "../support/built";
import { makeVenv } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { ModelServer, type Script } from "../support/model-server";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { once } from "../support/waiting";

export { CLI };

const IN_A_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";

const environmentRoot = temporaryFolder();

/** Every project knows this environment as `plain`. */
export const PLAIN = makeVenv(join(environmentRoot, "plain"));

/** A workspace, a home folder and a scripted model, in which the built `assay` runs as a process. */
export class Project {
  readonly home = temporaryFolder();
  readonly variables = { ASSAY_HOME: this.home, ASSAY_ENV_ROOTS: environmentRoot, NO_COLOR: "1" };

  private constructor(
    readonly workspace: string,
    readonly server: ModelServer,
  ) {}

  static async create(options: { script?: Script; files?: Record<string, string | Buffer>; config?: object } = {}) {
    const project = new Project(temporaryFolder(options.files), await ModelServer.start(options.script));
    project.configure({ ...project.server.config, ...options.config });
    return project;
  }

  configure(config: object) {
    writeFileSync(join(this.home, "config.json"), JSON.stringify(config));
  }

  /** Resolves when the process has ended, however it ended. */
  assay(...args: string[]) {
    return this.start(args).process;
  }

  /** What a command that must succeed prints with `--json`. */
  async json(...args: string[]) {
    const { exitCode, stdout, stderr } = await this.assay(...args, "--json");
    assert.equal(exitCode, 0, stderr);
    return JSON.parse(stdout);
  }

  /** In a terminal, both streams arrive as standard output. */
  start(args: string[], { terminal = false } = {}) {
    const [program, ...rest] = [
      ...(terminal ? [SCIENCE_PYTHON, "-c", IN_A_TERMINAL] : []),
      process.execPath,
      CLI,
      ...args,
    ];
    const child = execa(program, rest, {
      cwd: this.workspace,
      env: this.variables,
      reject: false,
      stripFinalNewline: false,
    });
    const changes = new EventEmitter();
    let [unread, ended] = ["", false];
    void child.then(() => changes.emit("change", (ended = true)));
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => changes.emit("change", (unread += chunk)));
    }
    return {
      process: child,
      /** Waits for the next output, on either stream, that matches. */
      async sees(pattern: RegExp) {
        for (;;) {
          const match = pattern.exec(unread);
          if (match) unread = unread.slice(match.index + match[0].length);
          if (match) return match;
          assert.ok(!ended, `It ended without printing ${pattern}:\n${unread}`);
          await once(changes, "change", `${pattern} after:\n${unread}`);
        }
      },
    };
  }
}
