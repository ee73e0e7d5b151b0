// What analysts write. Every value is a list of whole numbers and every table has one column, so that any action can
// follow any other. No action drops a number: a result changes whenever something that it was made from does.
import { CELL_DATABASE, OPTIONAL, SURVEY, Unfit, USER_DATABASE } from "./project";
import type { Namespace, Project, Weighted } from "./project";
import type { Action } from "./session";

export type Habit = (project: Project, names: Namespace) => Weighted<() => Action>;

export const FIRST_CELL = {
  python: [
    "import csv, functools, glob, json, os, shutil, sqlite3, subprocess, sys",
    "from pathlib import Path",
    "def load(path):\n    with open(path) as f:\n        return [int(row['value']) for row in csv.DictReader(f)]",
    "def text(values):\n    return 'value\\n' + ''.join(f'{n}\\n' for n in values)",
    "def save(path, values):\n    with open(path, 'w') as f:\n        f.write(text(values))",
  ],
  r: ["save_values <- function(path, values) writeLines(c('value', sprintf('%.0f', as.numeric(values))), path)"],
};

function vocabulary(project: Project, names: Namespace) {
  const { dice } = project;
  const fresh = (kind: string[], prefix: string) => kind[kind.push(project.name(prefix)) - 1]!;
  const target = () => (names.lists.length > 0 && dice.percent(20) ? dice.pick(names.lists) : fresh(names.lists, "v"));
  return {
    dice,
    fresh,
    list: () => dice.pick(names.lists),
    /** Binds a new name, or now and then an old one. */
    assign: (value: string, before = ""): Action => ({ code: `${before}${target()} = ${value}` }),
    write: (code: (path: string) => string, writes = project.output()): Action => ({ code: code(writes), writes }),
  };
}

const reading: Habit = (project, names) => {
  const { dice, assign, list } = vocabulary(project, names);
  const folder = () => dice.pick(["data", "data", "parts"]);
  const all = (paths: string) => assign(`[n for p in sorted(${paths}) for n in load(p)]`);
  return [
    [8, () => assign(`load('${project.input()}')`)],
    [2, () => assign(`[int(n) for n in Path('${project.input()}').read_text().split()[1:]]`)],
    [1, () => assign(`load(os.path.abspath('${project.input()}'))`)],
    [1, () => assign(`${list()} + [json.load(open('settings.json'))['limit']]`)],
    [2, () => all(`glob.glob('${folder()}/*.csv')`)],
    [1, () => all(`Path('${folder()}').${dice.pick(["glob", "rglob"])}('*.csv')`)],
    [1, () => assign("[sum(name.encode()) for name in sorted(os.listdir('data'))]")],
    [1, () => assign("[sum(name.encode()) for _, _, found in os.walk('data') for name in sorted(found)]")],
    [1, () => assign(`load('${OPTIONAL}') if os.path.exists('${OPTIONAL}') else [0]`)],
    [1, () => assign(`${list()} + [int(Path('${OPTIONAL}').is_file())]`)],
    [1, () => ({ code: `try:\n    ${list()}.extend(load('${OPTIONAL}'))\nexcept FileNotFoundError:\n    pass` })],
    [2, () => assign(`${list()} + [int(${dice.pick(["os.environ['CUTOFF']", "os.getenv('CUTOFF')"])})]`)],
  ];
};

const computing: Habit = (project, names) => {
  const { dice, assign, list } = vocabulary(project, names);
  const table = () => `load('${project.input()}')`;
  return [
    [3, () => assign(`${list()} + ${list()}`)],
    [2, () => assign(`[n + ${project.number()} for n in ${list()}]`)],
    [3, () => assign(list())],
    [1, () => assign(`${list()}.copy()`)],
    [2, () => ({ code: `${list()}.extend(${table()})` })],
    [1, () => ({ code: `${list()} += ${table()}` })],
    [1, () => ({ code: `${list()}[:0] = ${list()}` })],
    [1, () => ({ code: `for n in ${table()}:\n    ${list()}.append(n)` })],
    [1, () => ({ code: `groups = {'a': ${list()}}\ngroups['a'].extend(${table()})` })],
    [2, () => ({ code: dice.pick([`print(len(${list()}), sum(${table()}))`, `print(${list()}, ${list()})`]) })],
  ];
};

const defining: Habit = (project, names) => {
  const { dice, assign, list, fresh } = vocabulary(project, names);
  const define = (code: (name: string, held: string) => string) => () => {
    const held = list();
    return { code: code(fresh(names.functions, "f"), held) };
  };
  const tally = "class Tally:\n    def __init__(self, seen):\n        self.seen = seen\n    def add(self, more):";
  const closure = "def adder(extra):\n    def add(values):\n        return values + extra\n    return add";
  return [
    [2, define((f, held) => `def ${f}(values):\n    return values + ${held}`)],
    [1, define((f, held) => `${f} = lambda values, extra=${held}: values + extra`)],
    [1, define((f, held) => `${closure}\n${f} = adder(${held})`)],
    [1, define((f, held) => `def ${f}(values):\n    ${held}.extend(values)\n    return list(${held})`)],
    [
      1,
      define((f, held) => `def ${f}(values):\n    global ${held}\n    ${held} = ${held} + values\n    return values`),
    ],
    [
      1,
      define(
        (f) =>
          `@functools.cache\ndef ${f}_limit():\n    return json.load(open('settings.json'))['limit']\n` +
          `def ${f}(values):\n    return values + [${f}_limit()]`,
      ),
    ],
    [7, () => assign(`${dice.pick(names.functions)}(${list()})`)],
    [
      2,
      () => {
        const held = list();
        return { code: `${tally}\n        self.seen.extend(more)\n${fresh(names.tallies, "tally")} = Tally(${held})` };
      },
    ],
    [3, () => ({ code: `${dice.pick(names.tallies)}.add(load('${project.input()}'))` })],
    [3, () => assign(`list(${dice.pick(names.tallies)}.seen)`)],
  ];
};

const importing: Habit = (project, names) => {
  const { assign, list } = vocabulary(project, names);
  const bring = (code: string, name: string) => () => (names.functions.push(name), { code });
  return [
    [1, bring("import helpers", "helpers.adjust")],
    [1, bring("from helpers import adjust", "adjust")],
    [1, bring("import lab", "lab.convert")],
    [1, () => assign(`helpers.adjust(${list()})`, "import helpers\n")],
    [1, () => assign(`${list()} + [BASE]`, "from constants import BASE\n")],
  ];
};

const writing: Habit = (project, names) => {
  const { write, list, assign } = vocabulary(project, names);
  const append = (p: string) => `with open('${p}', 'a') as log:\n    log.writelines(f'{n}\\n' for n in ${list()})`;
  return [
    [14, () => write((p) => `save('${p}', ${list()})`)],
    [3, () => write((p) => `Path('${p}').write_text(text(${list()}))`)],
    [3, () => write((p) => `with open('${p}', 'w') as out:\n    out.write(text(${list()}))`)],
    [1, () => write((p) => `out = open('${p}', 'w')\nout.write(text(${list()}))\nout.close()`)],
    [4, () => write((p) => `save('${p}', load('${project.input()}') + [${project.number()}])`)],
    [1, () => write((p) => `shutil.copyfile('${project.input()}', '${p}')`, `out/${project.name("copy")}.csv`)],
    [1, () => write((p) => `save('${p}.part', ${list()})\nos.replace('${p}.part', '${p}')`)],
    [
      1,
      () => write((p) => `if not os.path.exists('${p}'):\n    save('${p}', ${list()})`, `out/${project.name("c")}.csv`),
    ],
    [2, () => write(append, project.result())],
    [1, () => write((p) => `save('${p}', load('${p}') + ${list()})`, project.input())],
    [
      1,
      () => {
        const scratch = `${project.name("scratch")}.tmp`;
        const { code } = assign(`load('${scratch}')`, `save('${scratch}', ${list()})\n`);
        return { code: `${code}\nos.remove('${scratch}')` };
      },
    ],
  ];
};

const failing: Habit = (project, names) => {
  const { list } = vocabulary(project, names);
  const fail = (code: string) => ({ code, fails: true });
  return [
    [1, () => fail(`${list()} = ${list()} + undefined_name`)],
    [1, () => fail(`for n in load('${project.input()}') + ['n/a']:\n    ${list()}.append(int(n))`)],
    [1, () => fail(`${list()} = load('${project.dice.pick(project.deleted)}')`)],
  ];
};

export const sqlite: Habit = (project, names) => {
  const { dice, assign, list, fresh, write } = vocabulary(project, names);
  const own = () => dice.pick(names.connections.filter((name) => name.startsWith("work")));
  const create = (con: string) => (path: string) =>
    `${con} = sqlite3.connect('${path}')\n${con}.execute('create table if not exists t (value)')\n${con}.commit()`;
  const insert = (con: string) => () =>
    `${con}.executemany('insert into t values (?)', [(n,) for n in ${list()}])\n${con}.commit()`;
  return [
    [3, () => ({ code: `${fresh(names.connections, "lab_db")} = sqlite3.connect('${USER_DATABASE}')` })],
    [3, () => write(create(fresh(names.connections, "work_db")), CELL_DATABASE)],
    [8, () => write(insert(own()), CELL_DATABASE)],
    [12, () => assign(`[n for n, in ${dice.pick(names.connections)}.execute('select value from t')]`)],
  ];
};

export const pandas: Habit = (project, names) => {
  const { dice, assign, list, fresh, write } = vocabulary(project, names);
  const frame = () => dice.pick(names.frames);
  const make = (value: string) => ({ code: `import pandas as pd\n${fresh(names.frames, "df")} = ${value}` });
  return [
    [10, () => make(`pd.read_csv('${project.input()}')`)],
    [3, () => make(`pd.DataFrame({'value': ${list()}}, dtype='int64')`)],
    [4, () => make(`pd.concat([${frame()}, ${frame()}], ignore_index=True)`)],
    [3, () => make(frame())],
    [5, () => ({ code: `${frame()}['value'] += sum(${list()})` })],
    [2, () => ({ code: `${frame()}.sort_values('value', ascending=False, inplace=True)` })],
    [4, () => assign(`${frame()}['value'].tolist()`)],
    [12, () => write((p) => `${frame()}.to_csv('${p}', index=False)`)],
  ];
};

export const subprocesses: Habit = (project, names) => {
  const { write } = vocabulary(project, names);
  const run = (path: string) => {
    if (!project.tables.has(SURVEY)) throw new Unfit();
    return `subprocess.run([sys.executable, 'scripts/extend.py', '${path}'], check=True)`;
  };
  return [[8, () => write(run, `out/${project.name("made")}.csv`)]];
};

export const PYTHON_HABITS = [reading, computing, defining, importing, writing, failing];

export const r: Habit = (project, names) => {
  const { assign, list, write } = vocabulary(project, names);
  const listed = "list.files('data', '[.]csv$', full.names = TRUE)";
  return [
    [4, () => assign(`read.csv('${project.input()}')$value`)],
    [1, () => assign(`scan('${project.input()}', skip = 1, quiet = TRUE)`)],
    [1, () => assign(`unlist(lapply(${listed}, function(p) read.csv(p)$value))`)],
    [1, () => assign(`c(${list()}, file.exists('${OPTIONAL}'))`)],
    [1, () => assign(`c(${list()}, as.numeric(Sys.getenv('CUTOFF')))`)],
    [1, () => assign(`adjust(${list()})`, "source('helpers.R')\n")],
    [1, () => assign(`c(${list()}, ${list()})`)],
    [7, () => write((p) => `save_values('${p}', ${list()})`)],
  ];
};
