import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { AssayError, codeOf } from "../../base/errors";
import { replaceFileSync } from "../../base/files";
import { contains } from "../../base/paths";
import type { Environment } from "../../protocol/environment";
import { assayHome } from "../../base/home";
import { environmentsWithin, RESERVED } from "./guarded";

const stateSchema = z.object({
  /** While sandboxes are open: the workspace's environments from before the first, which no cell could write. */
  guarded: z.array(z.string()).nullable(),
  /** Where each of those led. A link on the way cannot be guarded, so a cell could replace it. */
  targets: z.record(z.string(), z.string()).default({}),
  /** The empty folders that hold the place of reserved names. A mount needs something to cover. */
  placeholders: z.array(z.string()),
  /** Environments that a cell could write, by root, with what tells that folder from a later one in its place. */
  exposed: z.record(z.string(), z.string()),
});
type State = z.infer<typeof stateSchema>;

/**
 * What sandboxes have done to one workspace. It is kept on disk, since several programs may have the workspace open
 * and any may be killed. Changes are small and synchronous, so that those of one program cannot interleave.
 */
export class Ledger {
  readonly #folder: string;

  constructor(private readonly workspace: string) {
    this.#folder = join(assayHome(), "sandboxes", createHash("sha256").update(workspace).digest("hex").slice(0, 16));
  }

  /** Notes that a sandbox can write the workspace until the returned function is called. */
  async enter(environments: Environment[], needsPlaceholders: boolean): Promise<() => Promise<void>> {
    await this.#settle();
    const lease = join(this.#folder, `lease-${process.pid}-${randomUUID()}`);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(lease, "");
    this.#update((state) => {
      if (!state.guarded) {
        state.guarded = [join(this.workspace, ".venv"), ...environments.map(({ root }) => root)];
        state.targets = Object.fromEntries(state.guarded.map((root) => [root, targetOf(root)]));
      }
      this.#expose(state, environments);
      for (const name of needsPlaceholders ? RESERVED : []) {
        if (succeeds(() => mkdirSync(join(this.workspace, name)))) state.placeholders.push(name);
      }
    });
    return async () => {
      rmSync(lease, { force: true });
      await this.#settle();
    };
  }

  /** For an environment that was named, and so may lie where no search would find it. */
  noteNamed(environment: Environment): void {
    if (this.#holds(environment) && this.#read().guarded) this.#update((state) => this.#expose(state, [environment]));
  }

  /** Throws for an environment that a sandboxed cell may have made or changed. */
  async requireUntouched(environment: Environment): Promise<void> {
    const { root, name } = environment;
    if (!this.#holds(environment)) return;
    await this.#settle();
    this.noteNamed(environment);
    if (this.#read().exposed[root] !== identityOf(root)) return;
    const problem = `Cells in the sandbox could write to the environment ${name}, so it is not run outside the sandbox.`;
    throw new AssayError("sandbox.exposed", problem, {
      remedy: `Select another, use the approval mode "sandbox", or delete ${root} and make it again.`,
    });
  }

  /** Closes the books once no sandbox is left. */
  async #settle(): Promise<void> {
    if (!this.#read().guarded || this.#inUse()) return;
    const found = await environmentsWithin(this.workspace);
    if (this.#inUse()) return;
    this.#update((state) => {
      this.#expose(state, found);
      // One that the user has filled meanwhile stays.
      for (const name of state.placeholders) succeeds(() => rmdirSync(join(this.workspace, name)));
      Object.assign(state, { guarded: null, targets: {}, placeholders: [] });
    });
  }

  #expose({ guarded, targets, exposed }: State, environments: Environment[]): void {
    for (const { root } of environments.filter((environment) => this.#holds(environment))) {
      const redirected = root in targets && targets[root] !== targetOf(root);
      if (guarded && (redirected || !guarded.includes(root))) exposed[root] = identityOf(root);
    }
  }

  #holds({ root, launcher }: Environment): boolean {
    return launcher === undefined && contains(this.workspace, root);
  }

  #inUse(): boolean {
    return readdirSync(this.#folder).some((name) => {
      const pid = /^lease-(\d+)-/.exec(name)?.[1];
      if (pid === undefined) return false;
      if (isRunning(Number(pid))) return true;
      rmSync(join(this.#folder, name), { force: true });
      return false;
    });
  }

  #read(): State {
    const file = join(this.#folder, "state.json");
    if (!existsSync(file)) return { guarded: null, targets: {}, placeholders: [], exposed: {} };
    return stateSchema.parse(JSON.parse(readFileSync(file, "utf8")));
  }

  #update(change: (state: State) => void): void {
    const state = this.#read();
    change(state);
    replaceFileSync(join(this.#folder, "state.json"), JSON.stringify(state));
  }
}

/** Empty for a dangling link. */
function targetOf(root: string): string {
  if (existsSync(root)) return realpathSync(root);
  return lstatSync(root, { throwIfNoEntry: false }) ? "" : root;
}

function identityOf(root: string): string {
  const found = statSync(root, { bigint: true, throwIfNoEntry: false });
  return `${found?.ino}:${found?.birthtimeNs}`;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) !== "ESRCH";
  }
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
