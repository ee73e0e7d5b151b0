import type { AgentAddress } from "./agent";
import type { Environment, Language } from "./environment";

export type EndedReason = "closed" | "restarted" | "switched" | "crashed" | "abandoned";

/** Why a kernel exists: for an agent's cells, for `host.exec_background`, to reproduce an artifact, or to refresh some. */
export type KernelRole = "foreground" | "background" | "replay" | "refresh";

/** Whether a kernel works in a scratch folder. */
export function rebuilds({ role }: { role: KernelRole }): boolean {
  return role === "replay" || role === "refresh";
}

/** Who the running worker says it is. */
export interface ReportedEnvironment {
  interpreter: string;
  environmentName: string;
  environmentRoot: string;
  /** `python` or `r`. */
  runtime: string;
  version: string;
}

/** Variables that a generation received from another one, rather than from its own cells. */
export interface GenerationOrigin {
  kind: "checkpoint" | "share";
  generationId: string;
  /** The last cell of that generation whose effects the variables may hold. */
  asOfCellId: string;
  /** For a share: the line of that cell at which they were taken. */
  line?: number;
  names: string[];
}

/** One lifetime of one kernel process. Times are ISO 8601. */
export interface Generation {
  generationId: string;
  sessionKey: string;
  agentId: string;
  parentAgentId: string | null;
  language: Language;
  role: KernelRole;
  /** Counts from 1 for each agent and language. */
  ordinal: number;
  environment: ReportedEnvironment;
  /** What was asked for, so that the same can be started again. */
  requested: Environment;
  /** Where the process ran: platform, host name, pid, and a launcher's image digest, job id or node. */
  placement: Record<string, string>;
  origin: GenerationOrigin | null;
  /** Python hashes strings with it, and each cell's own seed follows from it. Null in a record from before seeds. */
  seed: number | null;
  startedAt: string;
  endedAt: string | null;
  endedReason: EndedReason | null;
  /** The cause of a crash. */
  endedDetail: string | null;
}

/** Whichever kernel of that language an agent has now, so that an address outlasts a restart. */
export interface KernelAddress extends AgentAddress {
  language: Language;
}

export interface LiveKernel {
  address: KernelAddress;
  generation: Generation;
  /** A cell is running in it. */
  busy: boolean;
}
