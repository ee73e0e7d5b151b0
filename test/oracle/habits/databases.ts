import { CELL_DATABASE, USER_DATABASE } from "../project";
import { vocabulary, type Habit } from "./habit";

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

export const duckdb: Habit = (project, names) => {
  const { dice, fresh, list, ...words } = vocabulary(project, names);
  const before = "import duckdb\n";
  const select = (con: string, from: string) =>
    words.assign(`[int(n) for n, in ${con}.sql("select value from ${from} order by 1").fetchall()]`, before);
  const build = (file: string) => {
    const table = `create or replace table t as select value::bigint as value from '${project.input()}'`;
    const con = fresh(names.warehouses, file ? "stored" : "memory");
    return { code: `${before}${con} = duckdb.connect(${file})\n${con}.execute("${table}")` };
  };
  const inMemory = () => dice.pick(names.warehouses.filter((name) => name.startsWith("memory")));
  const copy = (con: string, from: string) =>
    words.write((p) => `${before}${con}.execute("copy (select value from ${from} order by 1) to '${p}'")`);
  return [
    [6, () => select("duckdb", `'${project.input()}'`)],
    [4, () => select("duckdb", "'data/*.csv'")],
    [5, () => build("")],
    [3, () => build(`'${project.name("store")}.duckdb'`)],
    [4, () => ({ code: `${inMemory()}.execute("insert into t select value from '${project.input()}'")` })],
    [3, () => ({ code: `${inMemory()}.execute("insert into t select unnest(?::bigint[])", [${list()}])` })],
    [8, () => select(dice.pick(names.warehouses), "t")],
    [4, () => copy(dice.pick(names.warehouses), "t")],
    [3, () => copy("duckdb", `'${project.input()}'`)],
  ];
};
