export type Language = "python" | "r";

/** What made an environment, and so what activates it and installs into it. */
export type EnvironmentKind = "venv" | "uv" | "conda" | "pixi" | "poetry" | "pyenv" | "system" | "launcher";

/** An interpreter with its prefix and name. */
export interface Environment {
  /** Unique among the known environments. */
  name: string;
  language: Language;
  /** `python` or `Rscript`. A venv's symlink is never resolved. For a launcher, the path on the far side. */
  interpreter: string;
  root: string;
  kind: EnvironmentKind;
  /** As far as the files tell without running anything. */
  version?: string;
  /** The entry of `launchers` in the config that starts its kernels; absent on this machine. */
  launcher?: string;
}

/** What an agent's kernels run on, and what its children inherit. */
export interface Selection {
  python: Environment | null;
  /** The explicit R choice. Without one, R is that of the Python prefix, else the one on its PATH. */
  r: Environment | null;
}

export const LANGUAGE_NAMES: Record<Language, string> = { python: "Python", r: "R" };

/** The worker's `main.py` refuses an older one by itself. */
export const OLDEST_PYTHON = "3.9";

/** As far as its files tell. A Python of unknown version says so itself, when its kernel starts. */
export function isTooOld({ language, version }: Environment): boolean {
  const older = version !== undefined && version.localeCompare(OLDEST_PYTHON, "en", { numeric: true }) < 0;
  return language === "python" && older;
}

/** What selects exactly this environment. Two languages of one prefix may share a name. */
export function nameOrPath(environment: Environment): string {
  return environment.launcher ?? environment.interpreter;
}

/** Such as "Python 3.12.1". */
export function runtimeOf({ language, version, launcher }: Environment): string {
  if (launcher !== undefined) return "launcher";
  return `${LANGUAGE_NAMES[language]} ${version ?? ""}`.trim();
}

/** What a session's next cell would run on. */
export interface CurrentEnvironments extends Selection {
  /** The session chose for itself, and does not follow the workspace. */
  ownChoice: boolean;
  /** Why no Python cell can run. */
  problem: string | null;
}
