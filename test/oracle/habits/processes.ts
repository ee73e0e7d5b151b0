// Work that leaves the kernel's thread or process.
import { SURVEY, Unfit } from "../project";
import { vocabulary, type Habit } from "./habit";

export const subprocesses: Habit = (project, names) => {
  const { assign, write } = vocabulary(project, names);
  const made = () => `out/${project.name("made")}.csv`;
  const script = (path: string) => {
    if (!project.tables.has(SURVEY)) throw new Unfit();
    return `subprocess.run([sys.executable, '-BS', 'scripts/extend.py', '${path}'], check=True)`;
  };
  const numbers = (command: string) =>
    assign(`[int(n) for n in subprocess.check_output(${command}).split() if n.isdigit()]`);
  return [
    [6, () => write(script, made())],
    [4, () => numbers(`['cat', '${project.input()}']`)],
    [3, () => numbers("'cat data/*.csv; true', shell=True")],
    [3, () => write((p) => `os.system('cp ${project.input()} ${p}')`, made())],
  ];
};

export const forks: Habit = (project, names) => {
  const { assign, list, write } = vocabulary(project, names);
  const before = "import multiprocessing\nforking = multiprocessing.get_context('fork')\n";
  const both = () => `sum(pool.map(load, ['${project.input()}', '${project.input()}']), [])`;
  const threads = "from concurrent.futures import ThreadPoolExecutor\nwith ThreadPoolExecutor(2) as pool:\n    ";
  const job = (p: string) =>
    `${before}job = forking.Process(target=save, args=('${p}', ${list()}))\njob.start()\njob.join()`;
  return [
    [6, () => assign(both(), `${before}with forking.Pool(1) as pool:\n    `)],
    [4, () => assign(both(), threads)],
    [5, () => write(job)],
  ];
};

/** The task holds the child's one cell. The scripted model repeats it, and the plain run's `host` runs it. */
export const children: Habit = (project, names) => {
  const { assign, list, write } = vocabulary(project, names);
  const delegate = (held: string, work: string, output: string) => {
    const task = `${project.name("Task ")}: <cell>${work}\nhost.submit_output({'values': ${output}})</cell>`;
    return `host.delegate(${JSON.stringify(task)}, share=['load', 'save', '${held}'])`;
  };
  const extend = (held: string) => `${held}.extend(load('${project.input()}'))`;
  const submitted = (held: string) => assign(`${delegate(held, extend(held), held)}['output']['values']`);
  const saved = (held: string) => write((p) => delegate(held, `${extend(held)}\nsave('${p}', ${held})`, "[]"));
  return [
    [4, () => submitted(list())],
    [4, () => saved(list())],
  ];
};
