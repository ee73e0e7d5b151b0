import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Project } from "../cli/process";
import { cell, type Script } from "../support/model-server";
import { TOOLS_PYTHON } from "../support/toolchain";

export const RECORD = ".assay/provenance";
const IDENTITY = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"];

/** A git repository with an ASSAY_HOME of its own, in which the built `assay` runs. */
export class Repository {
  readonly #queue: string[];

  private constructor(
    readonly project: Project,
    queue: string[],
  ) {
    this.#queue = queue;
    Object.assign(project.variables, { PATH: [process.env.PATH, dirname(TOOLS_PYTHON)].join(delimiter) });
  }

  static async create(files: Record<string, string> = {}, script?: Script) {
    const repository = await Repository.#open(script);
    repository.git("init", "--quiet", "--initial-branch=main");
    for (const [path, text] of Object.entries(files)) repository.write(path, text);
    return repository;
  }

  static async #open(script?: Script) {
    const queue: string[] = [];
    const project = await Project.create({
      script: script ?? (() => (queue.length > 0 ? cell(queue.shift()!) : "Done.")),
    });
    servers.push(project.server);
    return new Repository(project, queue);
  }

  async clone() {
    const clone = await Repository.#open();
    clone.git("clone", "--quiet", this.project.workspace, ".");
    return clone;
  }

  git(...args: string[]) {
    return execFileSync("git", [...IDENTITY, ...args], {
      cwd: this.project.workspace,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  assay(...args: string[]) {
    return this.project.assay(...args);
  }

  json(...args: string[]) {
    return this.project.json(...args);
  }

  /** Has the model run these cells. */
  run(cells: string[], ...options: string[]) {
    this.#queue.push(...cells);
    return this.json("run", "--env", "plain", "--approval", "auto", ...options, "Go.");
  }

  /** Saves the record, and commits everything. */
  async publish(...options: string[]) {
    const saved = await this.json("provenance", "--save", ...options);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--allow-empty", "--message", "Results");
    return saved;
  }

  async states() {
    const rows: { path: string; state: string }[] = await this.json("artifacts");
    return Object.fromEntries(rows.map(({ path, state }) => [path, state]));
  }

  /** The paths of the record's files of one kind, or of all. */
  recordFiles(kind = "") {
    return readdirSync(this.path(RECORD)).flatMap((name) => (name.startsWith(kind) ? `${RECORD}/${name}` : []));
  }

  get record() {
    return this.recordFiles()
      .map((path) => this.read(path))
      .join("");
  }

  path(label: string) {
    return join(this.project.workspace, label);
  }

  read(label: string) {
    return readFileSync(this.path(label), "utf8");
  }

  write(label: string, text: string) {
    mkdirSync(dirname(this.path(label)), { recursive: true });
    writeFileSync(this.path(label), text);
  }
}

const servers: Project["server"][] = [];

export function closeRepositories() {
  return Promise.all(servers.splice(0).map((server) => server.close()));
}
