// Base R.
import { LINK, LINKED_FOLDER, OPTIONAL } from "../project";
import { vocabulary, type Habit } from "./habit";

export const FIRST_R_CELL = [
  "load_values <- function(path) as.numeric(readLines(path)[-1])",
  "as_text <- function(values) sprintf('%.0f', as.numeric(values))",
  "save_values <- function(path, values) writeLines(c('value', as_text(values)), path)",
];

const reading: Habit = (project, names) => {
  const { dice, assign, list } = vocabulary(project, names);
  const all = (paths: string) => assign(`as.numeric(unlist(lapply(${paths}, load_values)))`);
  const folder = () => dice.pick(["data", "data", "parts"]);
  return [
    [5, () => assign(`as.numeric(read.csv('${project.input()}')$value)`)],
    [4, () => assign(`load_values('${project.input()}')`)],
    [1, () => assign(`scan('${project.input()}', skip = 1, quiet = TRUE)`)],
    [2, () => all(`list.files('${folder()}', '[.]csv$', full.names = TRUE)`)],
    [1, () => all(`Sys.glob('${folder()}/*.csv')`)],
    [1, () => assign(`c(${list()}, file.exists('${OPTIONAL}'))`)],
    [1, () => assign(`tryCatch(suppressWarnings(load_values('${OPTIONAL}')), error = function(e) 0)`)],
    [1, () => assign(`c(${list()}, as.numeric(Sys.getenv('CUTOFF')))`)],
    [2, () => assign(`shift(${list()})`, "source('helpers.R')\n")],
  ];
};

const computing: Habit = (project, names) => {
  const { dice, assign, list, fresh } = vocabulary(project, names);
  const table = () => `load_values('${project.input()}')`;
  const grow = (held: string, code: (held: string) => string) => ({ code: code(held) });
  const define = (code: (name: string, held: string) => string) =>
    grow(list(), (held) => code(fresh(names.functions, "f"), held));
  const tally = () => dice.pick(names.tallies);
  const frame = () => dice.pick(names.frames);
  const bind = (kind: string[], prefix: string, value: string) => ({ code: `${fresh(kind, prefix)} <- ${value}` });
  return [
    [3, () => assign(`c(${list()}, ${list()})`)],
    [2, () => assign(`${list()} + ${project.number()}`)],
    [2, () => assign(list())],
    [2, () => grow(list(), (v) => `${v}[length(${v}) + 1] <- sum(${table()})`)],
    [1, () => grow(list(), (v) => `for (n in ${table()}) ${v} <- c(${v}, n)`)],
    [1, () => ({ code: `print(c(length(${list()}), sum(${table()})))` })],
    [2, () => define((f, v) => `${f} <- function(values) c(values, ${v})`)],
    [1, () => define((f, v) => `${f} <- local({ extra <- ${v}; function(values) c(values, extra) })`)],
    [1, () => define((f, v) => `${f} <- function(values) { ${v} <<- c(${v}, values); values }`)],
    [5, () => assign(`${dice.pick(names.functions)}(${list()})`)],
    [2, () => bind(names.tallies, "tally", `list2env(list(seen = ${list()}))`)],
    [1, () => bind(names.tallies, "tally", tally())],
    [3, () => grow(tally(), (t) => `${t}$seen <- c(${t}$seen, ${table()})`)],
    [3, () => assign(`${tally()}$seen`)],
    [2, () => bind(names.frames, "df", `read.csv('${project.input()}', colClasses = 'numeric')`)],
    [2, () => grow(frame(), (df) => `${df}$value <- ${df}$value + sum(${list()})`)],
    [2, () => assign(`with(${frame()}, value)`)],
    [1, () => ({ code: `${list()} <- c(${list()}, undefined_name)`, fails: true })],
    [1, () => ({ code: `${list()} <- load_values('${dice.pick(project.deleted)}')`, fails: true })],
  ];
};

const writing: Habit = (project, names) => {
  const { write, list } = vocabulary(project, names);
  const table = () => `data.frame(value = as_text(${list()}))`;
  return [
    [12, () => write((p) => `save_values('${p}', ${list()})`)],
    [3, () => write((p) => `write.csv(${table()}, '${p}', row.names = FALSE, quote = FALSE)`)],
    [2, () => write((p) => `out <- file('${p}', 'w')\nwriteLines(c('value', as_text(${list()})), out)\nclose(out)`)],
    [
      2,
      () =>
        write(
          (p) => `cat(sprintf('%s\\n', as_text(${list()})), file = '${p}', sep = '', append = TRUE)`,
          project.result(),
        ),
    ],
    [
      1,
      () =>
        write((p) => `file.copy('${project.input()}', '${p}', overwrite = TRUE)`, `out/${project.name("copy")}.csv`),
    ],
    [1, () => write((p) => `save_values('${p}', c(load_values('${p}'), ${list()}))`, project.input())],
  ];
};

export const R_HABITS = [reading, computing, writing];

export const rLinks: Habit = (project, names) => {
  const { dice, assign } = vocabulary(project, names);
  const path = () => `'${dice.pick([LINK, `${LINKED_FOLDER}/counts.txt`])}'`;
  return [
    [8, () => assign(`load_values(${path()})`)],
    [2, () => assign(`load_values(normalizePath(${path()}))`)],
  ];
};

export const rChance: Habit = (project, names) => {
  const { draw } = vocabulary(project, names);
  return [
    [8, () => draw("sample.int(1e8, 1)")],
    [2, () => draw("sample.int(1e8, 1)", `set.seed(${project.number()})\n`, true)],
  ];
};

export const rProcesses: Habit = (project, names) => {
  const { assign } = vocabulary(project, names);
  const both = () => `c('${project.input()}', '${project.input()}')`;
  return [
    [5, () => assign(`as.numeric(unlist(parallel::mclapply(${both()}, load_values, mc.cores = 2)))`)],
    [5, () => assign(`as.numeric(system2('cat', '${project.input()}', stdout = TRUE)[-1])`)],
  ];
};

export const rFigures: Habit = (project, names) => {
  const { write, list } = vocabulary(project, names);
  // The digits of a sum move the line when any number changes.
  const line = () => `utf8ToInt(as_text(sum(${list()}, ${project.number()})))`;
  const draw = (p: string) =>
    `png('${p}', 80, 80)\npar(mar = rep(0, 4))\nplot(${line()}, type = 'l', ylim = c(47, 58), axes = FALSE, ann = FALSE)\ndev.off()`;
  return [[10, () => write(draw, `out/${project.name("figure")}.png`)]];
};
