// Makes up a session from a seed. It knows what analysts do, and nothing of how Assay follows them.
import { duckdb, sqlite } from "./habits/databases";
import type { Habit } from "./habits/habit";
import { figures, numpy, pandas } from "./habits/libraries";
import { children, forks, subprocesses } from "./habits/processes";
import { chance, FIRST_PYTHON_CELL, links, PYTHON_HABITS } from "./habits/python";
import { FIRST_R_CELL, R_HABITS, rChance, rFigures, rLinks, rProcesses } from "./habits/r";
import {
  LINK,
  LINK_TARGETS,
  LINKED_FILES,
  LINKED_FOLDER,
  Namespace,
  OPTIONAL,
  Project,
  SOURCES,
  SURVEY,
  Unfit,
  USER_DATABASE,
} from "./project";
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

/** The percentage of sessions that have each. What is slow to start is rare. */
export const SHARES = {
  chance: 25,
  sqlite: 20,
  links: 15,
  secondSession: 15,
  subprocesses: 10,
  forks: 8,
  children: 8,
  rAlone: 8,
  rBeside: 3,
  pandas: 3,
  numpy: 3,
  duckdb: 3,
  figures: 2,
  notebook: 2,
};

export type Feature = keyof typeof SHARES;

const FEATURES = Object.keys(SHARES) as Feature[];
const HABITS: Record<Language, Partial<Record<Feature, Habit>>> = {
  python: { chance, sqlite, links, subprocesses, forks, children, pandas, numpy, duckdb, figures },
  r: { chance: rChance, links: rLinks, subprocesses: rProcesses, forks: rProcesses, figures: rFigures },
};
const NEED_PACKAGES: Feature[] = ["rAlone", "rBeside", "pandas", "numpy", "duckdb", "figures", "notebook"];

/** How code shows that it uses a file whose path it does not spell out. */
const MENTIONS: Record<string, string> = {
  ".env": "CUTOFF",
  "constants.py": "adjust(",
  "helpers.py": "adjust(",
  "helpers.R": "shift(",
  "scripts/offsets.py": "extend.py",
  "lab/__init__.py": "lab.convert",
  "lab/units.py": "lab.convert",
};

/** The shares with which a session has just these. */
export function only(...features: Feature[]) {
  return Object.fromEntries(FEATURES.map((name) => [name, features.includes(name) ? 100 : 0]));
}

/** @param shares For example, `{ chance: 0, children: 100 }`. */
export function generate(seed: number, shares: Partial<typeof SHARES> = {}): Session {
  const project = new Project(seed);
  const { dice } = project;
  const features = FEATURES.filter((name) => dice.percent(shares[name] ?? SHARES[name]));
  const has = (feature: Feature) => features.includes(feature);
  const kernelFor = (session: string, language: Language) => {
    const usual = language === "r" ? R_HABITS : PYTHON_HABITS;
    return new Kernel(project, session, language, [
      ...usual,
      ...features.flatMap((name) => HABITS[language][name] ?? []),
    ]);
  };
  const main = has("rAlone") ? "r" : "python";
  const kernels = [kernelFor("first", main)];
  if (has("secondSession")) kernels.push(kernelFor("second", main));
  if (has("rBeside")) kernels.push(kernelFor("third", "r"));

  const steps: Step[] = [];
  if (has("sqlite")) steps.push(newRow(project));
  if (has("links")) {
    for (const path of LINKED_FILES) project.files[path] = project.table();
    steps.push(newLink(project, LINK), newLink(project, LINKED_FOLDER));
  }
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
  const python = NEED_PACKAGES.some(has) ? "science" : dice.pick(["oldest", "newest"] as const);
  return { seed, python, exportAs: has("notebook") ? "notebook" : "script", files: project.files, steps };
}

class Kernel {
  #names: Namespace;

  constructor(
    private readonly project: Project,
    private readonly session: string,
    private readonly language: Language,
    private readonly habits: Habit[],
  ) {
    this.#names = new Namespace(language);
  }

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
    const lacksScriptInput = codeOf(cell).includes("extend.py") && this.project.deleted.has(SURVEY);
    if (lacksFile || lacksScriptInput || cell.actions.some(({ fails }) => fails)) throw new Unfit();
    return [this.#run(cell.actions)];
  }

  restart(restore: boolean): Step[] {
    const { cells, lists } = this.#names;
    if (cells.length === 0) throw new Unfit();
    this.#names = new Namespace(this.language);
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
    const first = this.language === "r" ? FIRST_R_CELL : FIRST_PYTHON_CELL;
    return this.#names.cells.length > 0 ? [] : [this.#run(first.map((code) => ({ code })))];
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
  const linked = code.includes(LINK) || code.includes(`${LINKED_FOLDER}/`);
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
    [linked ? 5 : 0, () => newLink(project, dice.pick([LINK, LINKED_FOLDER] as const))],
    [linked ? 5 : 0, () => write(dice.pick([...LINKED_FILES, "batch1/more.txt"]), project.table())],
    [2, () => write(project.result(), project.table())],
    [1, () => disguise(project.result())],
    [1, () => remove(project.result())],
    [2, () => putBack(dice.pick([...project.versions.keys()].filter((path) => path.endsWith(".csv"))))],
  ]);
}

function newRow(project: Project): Change {
  return { type: "change", path: USER_DATABASE, how: "insert a row", value: project.number() };
}

function newLink({ dice }: Project, path: keyof typeof LINK_TARGETS): Change {
  return { type: "change", path, how: "link", to: dice.pick(LINK_TARGETS[path]) };
}
