// What analysts write. Every value is a list of whole numbers and every table has one column, so that any action can
// follow any other. No action drops a number: a result changes whenever something that it was made from does.
import type { Namespace, Project, Weighted } from "../project";
import type { Action } from "../session";

export type Habit = (project: Project, names: Namespace) => Weighted<() => Action>;

export function vocabulary(project: Project, names: Namespace) {
  const { dice } = project;
  const fresh = (kind: string[], prefix: string) => kind[kind.push(project.name(prefix)) - 1]!;
  const target = () => (names.lists.length > 0 && dice.percent(20) ? dice.pick(names.lists) : fresh(names.lists, "v"));
  return {
    dice,
    fresh,
    list: () => dice.pick(names.lists),
    /** Binds a new name, or now and then an old one. */
    assign: (value: string, before = ""): Action => ({
      code: `${before}${target()} ${names.language === "r" ? "<-" : "="} ${value}`,
    }),
    /** Adds a random number to a list. One that is not seeded is printed, so that the plain run can be given it. */
    draw: (number: string, before = "", seeded = false): Action => {
      const held = dice.pick(names.lists);
      const [name, isR] = [seeded ? "picked" : "drawn", names.language === "r"];
      const print = seeded ? "" : isR ? "cat('drew', drawn, '\\n')\n" : "print('drew', drawn)\n";
      const add = isR ? `${target()} <- c(${held}, ${name})` : `${target()} = ${held} + [${name}]`;
      return { code: `${before}${name} ${isR ? "<-" : "="} ${number}\n${print}${add}` };
    },
    write: (code: (path: string) => string, writes = project.output()): Action => ({ code: code(writes), writes }),
  };
}
