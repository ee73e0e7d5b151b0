// Python with its standard library alone.
import { LINK, LINKED_FOLDER, OPTIONAL } from "../project";
import { vocabulary, type Habit } from "./habit";

export const FIRST_PYTHON_CELL = [
  "import csv, functools, glob, json, os, shutil, sqlite3, subprocess, sys",
  "from pathlib import Path",
  "def load(path):\n    with open(path) as f:\n        return [int(row['value']) for row in csv.DictReader(f)]",
  "def text(values):\n    return 'value\\n' + ''.join(f'{n}\\n' for n in values)",
  "def save(path, values):\n    with open(path, 'w') as f:\n        f.write(text(values))",
];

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

export const PYTHON_HABITS = [reading, computing, defining, importing, writing, failing];

export const links: Habit = (project, names) => {
  const { assign } = vocabulary(project, names);
  return [
    [6, () => assign(`load('${LINK}')`)],
    [2, () => assign(`load(Path('${LINK}').resolve())`)],
    [2, () => assign(`load(os.path.realpath('${LINKED_FOLDER}') + '/counts.txt')`)],
    [4, () => assign(`load('${LINKED_FOLDER}/counts.txt')`)],
    [3, () => assign(`[n for p in sorted(glob.glob('${LINKED_FOLDER}/*.txt')) for n in load(p)]`)],
  ];
};

export const chance: Habit = (project, names) => {
  const { assign, draw, list } = vocabulary(project, names);
  const before = "import random\n";
  return [
    [8, () => draw("random.randrange(10**8)", before)],
    [2, () => draw("int(''.join(set('12345678')))")],
    [2, () => draw("hash('site') % 10**8")],
    [2, () => assign(`${list()} + [random.Random(${project.number()}).randrange(10**8)]`, before)],
    [2, () => draw("random.randrange(10**8)", `${before}random.seed(${project.number()})\n`, true)],
  ];
};
