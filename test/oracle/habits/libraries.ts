import { vocabulary, type Habit } from "./habit";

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

export const numpy: Habit = (project, names) => {
  const { dice, assign, draw, list, fresh, write } = vocabulary(project, names);
  const before = "import numpy as np\n";
  const array = () => dice.pick(names.arrays);
  const make = (value: string) => ({ code: `${before}${fresh(names.arrays, "array")} = ${value}` });
  const savetxt = (held: string) => (p: string) => `np.savetxt('${p}', ${held}, '%d', header='value', comments='')`;
  return [
    [6, () => make(`np.loadtxt('${project.input()}', 'int64', skiprows=1, ndmin=1)`)],
    [3, () => make(`np.array(${list()}, 'int64')`)],
    [4, () => make(`${array()}${dice.pick(["[::-1]", "[:]", ".copy()"])}`)],
    [5, () => ({ code: `${array()} += sum(${list()})` })],
    [4, () => assign(`${array()}.tolist()`)],
    [8, () => write(savetxt(array()))],
    [3, () => draw("int(np.random.randint(10**8))", before)],
    [3, () => draw("int(np.random.default_rng().integers(10**8))", before)],
  ];
};

export const figures: Habit = (project, names) => {
  const { dice, list, fresh, write } = vocabulary(project, names);
  // Small and bare, since drawing is slow. The digest moves the line when any number changes.
  const before = "import hashlib\nimport matplotlib.pyplot as plt\nplt.rcParams['figure.figsize'] = 1, 1\n";
  const line = () => `list(hashlib.md5(text(${list()}).encode()).digest())`;
  const save = (code: string, on: string) =>
    write((p) => `${before}${code}${on}.savefig('${p}')`, `out/${project.name("figure")}.png`);
  const plot = () => `plt.plot(${line()})\nplt.axis('off')\n`;
  const figure = () => dice.pick(names.figures);
  return [
    [8, () => save(`plt.figure()\n${plot()}`, "plt")],
    [8, () => save(plot(), "plt")],
    [3, () => ({ code: before + plot().trim() })],
    [2, () => ({ code: `${before}plt.rcParams['lines.linewidth'] = ${dice.between(2, 6)}` })],
    [4, () => ({ code: `${before}${fresh(names.figures, "fig")} = plt.figure()\nplt.axis('off')` })],
    [6, () => ({ code: `${figure()}.axes[0].plot(${line()})` })],
    [6, () => save("", figure())],
  ];
};
