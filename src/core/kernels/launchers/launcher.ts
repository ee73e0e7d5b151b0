import type { Readable, Writable } from "node:stream";
import type { ActivatedEnvironment } from "../../environments/environment";
import type { Execution } from "../kernel";

export interface LaunchRequest {
  /** The Python that runs the supervisor. */
  python: ActivatedEnvironment;
  workspace: string;
  /** For a replay: mounted over the workspace where possible, else the working folder. */
  scratchWorkspace?: string;
  /** With it, where that can be enforced, nothing else can be written but this temporary folder and caches. */
  scratchTemporary?: string;
  /** The generation's. A supervisor that starts with it as its hash seed can fork its worker. */
  seed: number;
  signal: AbortSignal;
  /** Tells the user what a slow start is waiting for. */
  onActivity(text: string | null): void;
}

/** A process whose stdin and stdout lead to a supervisor. */
export interface KernelProcess {
  input: Writable;
  output: Readable;
  /** Resolves, and never rejects, when the process has ended and nothing of it is left. */
  ended: Promise<ProcessEnd>;
  /** For a process that did not end when its input closed. */
  kill(): void;
}

export interface ProcessEnd {
  /** Such as "exited with code 255". */
  how: string;
  /** The last of its standard error. */
  diagnostics: string;
}

/** All that a launcher gives: a process, and facts about where it runs. It knows nothing of cells. */
export interface Launch {
  process: KernelProcess;
  /** The process runs `BOOTSTRAP`, and so expects the workers' sources as its first line. */
  bootstrap: boolean;
  /** The kernel sees Assay's files, under the same paths. */
  sharesFiles: boolean;
  /** The working folder on the kernel's side; without one, wherever the process starts. */
  cwd?: string;
  /** Where the kernel's private folder is made; without one, the system's place on that side. */
  temporaryFolder?: string;
  /** A folder on this machine around the kernel's private one, which goes when that does. */
  privateFolder?: string;
  /** All the variables of an R kernel, in place of its environment's. */
  rVariables?: Record<string, string>;
  /** Added to the kernel's variables over the connection, so that they are on no command line. */
  variables?: Record<string, string>;
  /** For a connection that can be lost without closing: each side gives up after this much silence. */
  heartbeatTimeoutMs?: number;
  /** How long the kernel may take to report. `Infinity` for a queue. */
  startTimeoutMs?: number;
  /** What to try when the kernel does not start. */
  remedy?: string;
  /** Asked once the kernel has reported: an image digest, a job id. */
  placement?(): Promise<Record<string, string>>;
  /** Notes for a cell that ran into one of this place's rules. */
  annotate?: (execution: Execution) => string[];
  /** Asked after an unexpected end: a cause that only the launcher can know, such as a time limit. */
  explain?(end: ProcessEnd): Promise<string | undefined>;
}
