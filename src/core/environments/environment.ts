import type { Environment } from "../../protocol/environment";

/** An environment together with the complete set of variables that its processes start with. */
export interface ActivatedEnvironment extends Environment {
  variables: Record<string, string>;
  /** What the user should know, such as an activation script that failed. */
  warnings: string[];
  /** What the workspace's `.env` set. */
  dotenv?: Record<string, string>;
  /** For a launcher: the workspace's `.env`. It is meant for the far side, and so is not part of `variables`. */
  forwarded?: Record<string, string>;
  /** Activated inside a sandbox. A cell may have chosen `variables`: no process outside the sandbox may get them. */
  confined?: boolean;
}

/** Turns an argument list into one that runs it inside a sandbox. */
export type Confine = (command: string[]) => string[] | Promise<string[]>;
