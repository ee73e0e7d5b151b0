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

/** An environment together with the complete set of variables that its processes start with. */
export interface ActivatedEnvironment extends Environment {
  variables: Record<string, string>;
  /** What the user should know, such as an activation script that failed. */
  warnings: string[];
  /** For a launcher: the workspace's `.env`. It is meant for the far side, and so is not part of `variables`. */
  forwarded?: Record<string, string>;
  /** Activated inside a sandbox. A cell may have chosen `variables`: no process outside the sandbox may get them. */
  confined?: boolean;
}

/** Turns an argument list into one that runs it inside a sandbox. */
export type Confine = (command: string[]) => string[] | Promise<string[]>;

/** What an agent's kernels run on, and what its children inherit. */
export interface Selection {
  python: Environment | null;
  /** The explicit R choice. Without one, R is that of the Python prefix, else the one on its PATH. */
  r: Environment | null;
}
