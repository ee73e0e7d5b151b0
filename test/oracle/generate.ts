// Makes up a session from a seed. It knows what analysts do, and nothing of how Assay follows them.
import { FIRST_CELL, pandas, PYTHON_HABITS, r, sqlite, subprocesses, type Habit } from "./actions";
import { Namespace, OPTIONAL, Project, SOURCES, Unfit, USER_DATABASE } from "./project";
import {
  codeOf,
  writtenBy,
  type Action,
  type Cell,
  type Change,
  type Language,
  type Session,
  type Step,
} from "./session";

/** The percentage of sessions that have each. Those that start another program are the rarer, as they cost most. */
const SHARES = { sqlite: 25, secondSession: 20, subprocess: 10, pandas: 5, r: 8 };

/** How code shows that it uses a file whose path it does not spell out. */
const MENTIONS: Record<string, string> = {
  ".env": "CUTOFF",
  "constants.py": "adjust(",
  "helpers.py": "adjust(",
  "lab/__init__.py": "lab.convert",
  "lab/units.py": "lab.convert",
};

export function generate(seed: number): Session {
  const project = new Project(seed);
  const { dice } = project;
  const habits = [...PYTHON_HABITS];
  if (dice.percent(SHARES.sqlite)) habits.push(sqlite);
  if (dice.percent(SHARES.subprocess)) habits.push(subprocesses);
  if (dice.percent(SHARES.pandas)) habits.push(pandas);
  const kernels = [new Kernel(project, "first", "python", habits)];
  if (dice.percent(SHARES.secondSession)) kernels.push(new Kernel(project, "second", "python", habits));
  if (dice.percent(SHARES.r)) kernels.push(new Kernel(project, "third", "r", [r]));

  const steps: Step[] = [];
  if (habits.includes(sqlite)) steps.push(newRow(project));
  for (let left = dice.between(10, 20); left > 0; left--) {
    const kernel = dice.pick(kernels);
    steps.push(
      ...dice.attempt<Step[]>([
        [28, () => kernel.newCell()],
        [4, () => kernel.oldCell()],
        [5, () => [change(project)]],
        [1, () => kernel.restart(false)],
        [1, () => kernel.restart(true)],
      ]),
    );
  }
  for (const kernel of kernels) steps.push(...kernel.saveValues());
  for (let left = 4; left > 0; left--) steps.push(change(project), { type: "check" });
  const needsPackages = habits.includes(pandas) || kernels.some(({ language }) => language === "r");
  const python = needsPackages ? "science" : dice.pick(["oldest", "newest"] as const);
  return { seed, python, files: project.files, steps };
}

class Kernel {
  #names = new Namespace();

  constructor(
    private readonly project: Project,
    private readonly session: string,
    readonly language: Language,
    private readonly habits: Habit[],
  ) {}

  newCell(): Step[] {
    const { dice } = this.project;
    const first = this.#start();
    const choices = this.habits.flatMap((habit) => habit(this.project, this.#names));
    const actions: Action[] = [];
    for (let left = dice.between(1, 4); left > 0 && !actions.at(-1)?.fails; left--) actions.push(dice.attempt(choices));
    return [...first, this.#run(actions)];
  }

  /** Runs a cell again, unless it would now end in another way. */
  oldCell(): Step[] {
    const cell = this.project.dice.pick(this.#names.cells.slice(1));
    const lacksFile = [...this.project.deleted].some((path) => codeOf(cell).includes(path));
    const lacksScriptInput = codeOf(cell).includes("subprocess") && this.project.deleted.size > 1;
    if (lacksFile || lacksScriptInput || cell.actions.some(({ fails }) => fails)) throw new Unfit();
    return [this.#run(cell.actions)];
  }

  restart(restore: boolean): Step[] {
    const { cells, lists } = this.#names;
    if (cells.length === 0) throw new Unfit();
    this.#names = new Namespace();
    if (restore) this.#names.lists = lists;
    return [{ type: "restart", session: this.session, restore }];
  }

  /** Only a file has a mark, so some of the variables go into files. */
  saveValues(): Step[] {
    const { project } = this;
    const save = this.language === "r" ? "save_values" : "save";
    const actions = this.#names.lists
      .filter(() => project.dice.percent(80))
      .map((name) => ({ code: `${save}('out/${name}.csv', ${name})`, writes: `out/${name}.csv` }));
    return actions.length > 0 ? [...this.#start(), this.#run(actions)] : [];
  }

  #start() {
    return this.#names.cells.length > 0 ? [] : [this.#run(FIRST_CELL[this.language].map((code) => ({ code })))];
  }

  #run(actions: Action[]): Cell {
    const { project, session, language } = this;
    const cell: Cell = { type: "cell", session, language, actions };
    for (const path of writtenBy(cell)) {
      project.add(path);
      project.versions.set(path, (project.versions.get(path) ?? 0) + 1);
    }
    this.#names.cells.push(cell);
    project.cells.push(cell);
    return cell;
  }
}

function change(project: Project): Change {
  const { dice } = project;
  const type = "change";
  const code = project.cells.map(codeOf).join("\n");
  const write = (path: string, content: string): Change => {
    project.add(path);
    return { type, path, how: dice.pick(["write", "rename over"] as const), content };
  };
  const remove = (path: string): Change => (project.remove(path), { type, path, how: "delete" });
  const disguise = (path: string): Change => ({ type, path, how: "edit, keeping size and time" });
  // A change to a file that nothing uses tells less, so it comes up less.
  const used = (paths: string[]) => {
    const named = paths.filter((path) => code.includes(MENTIONS[path] ?? path));
    return dice.pick(dice.percent(80) ? named : paths);
  };
  const input = () => used([...project.tables].filter((path) => !project.versions.has(path)));
  const source = () => used(Object.keys(SOURCES));
  const rewrite = (path: string) => write(path, project.source(path));
  const asAtFirst = (path: string) => write(path, project.files[path]!);
  const putBack = (path: string): Change => {
    project.add(path);
    return { type, path, how: "put back", version: dice.between(0, project.versions.get(path)! - 1) };
  };
  return dice.attempt<Change>([
    [6, () => write(input(), project.table())],
    [2, () => disguise(input())],
    [2, () => remove(project.tables.size > 3 ? input() : dice.pick([]))],
    [3, () => asAtFirst(dice.pick(Object.keys(project.files).filter((path) => !project.versions.has(path))))],
    [3, () => write(`data/${project.name("late")}.${dice.pick(["csv", "csv", "txt"])}`, project.table())],
    [2, () => (project.tables.has(OPTIONAL) ? remove(OPTIONAL) : write(OPTIONAL, project.table()))],
    [7, () => rewrite(source())],
    [2, () => disguise(source())],
    [code.includes(USER_DATABASE) ? 8 : 0, () => newRow(project)],
    [2, () => write(project.result(), project.table())],
    [1, () => disguise(project.result())],
    [1, () => remove(project.result())],
    [2, () => putBack(dice.pick([...project.versions.keys()].filter((path) => path.endsWith(".csv"))))],
  ]);
}

function newRow(project: Project): Change {
  return { type: "change", path: USER_DATABASE, how: "insert a row", value: project.number() };
}
