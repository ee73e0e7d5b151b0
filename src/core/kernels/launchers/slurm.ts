import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expandTilde } from "../../../base/paths";
import type { SettingsOf } from "../../config/launchers";
import { option, through, type Transport } from "./command";
import type { KernelProcess, Launch, LaunchRequest, ProcessEnd } from "./launcher";
import { whenOrphaned } from "./orphaned";
import { CLEAN_END, startProcess } from "./process";
import { query } from "./query";
import { bootstrapCommand, remoteLaunch } from "./remote";
import { ssh } from "./transports";

const FIRST_POLL_MS = 1_000;
const SLOWEST_POLL_MS = 30_000;
const CANCEL_ROUNDS = 20;
const CANCEL_PAUSE_MS = 250;
/** How long the job's own line may trail the kernel's report, which travels on another stream. */
const ANNOUNCEMENT_MS = 5_000;
const ANNOUNCE = 'echo "assay-job $SLURM_JOB_ID $SLURMD_NODENAME" >&2; exec "$@"';
const ANNOUNCED = /assay-job (\d+) (\S*)\n/;
const QUEUED = /job (\d+) queued and waiting/;
/** The rest describe a job that Assay itself may be running in, of which srun would then make a mere step. */
const OF_THE_CLUSTER = /^SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT|ACCOUNT|PARTITION|QOS)$/;

/** As srun says it, or as the state of the job. */
const ENDINGS: [RegExp, string][] = [
  [/DUE TO TIME LIMIT|^TIMEOUT$/m, 'reached its time limit. Raise the launcher\'s "time".'],
  [/oom[-_ ]kill|Out.Of.Memory|exceeded.*memory limit/i, 'ran out of memory. Raise the launcher\'s "memory".'],
  [/DUE TO PREEMPTION|^PREEMPTED$/m, "was preempted by another job."],
  [/DUE TO NODE FAILURE|^NODE_FAIL$/m, "lost its node."],
  [/\*\*\* (STEP|JOB) .* CANCELLED AT|Force Terminated job/, "was cancelled."],
];

export function launchSlurm(settings: SettingsOf<"slurm">, request: LaunchRequest): Launch {
  const job = new Job(settings, request);
  const login = settings.host === undefined ? "" : `, and that "ssh ${settings.host} sinfo" asks for no password`;
  const remedy = `Check the launcher's partition, account and limits against "sinfo", that the nodes have its python${login}.`;
  return {
    ...remoteLaunch(job.process, settings, request, remedy),
    startTimeoutMs: Infinity,
    placement: () => job.placement(),
    explain: (end) => job.explain(end),
  };
}

/** One `srun`. It is known by its name, which, unlike its id, exists before it is submitted. */
class Job {
  readonly process: KernelProcess;
  readonly #name = `assay-${randomBytes(6).toString("hex")}`;
  readonly #scancel = ["scancel", `--name=${this.#name}`];
  readonly #transport: Transport;
  readonly #variables: Record<string, string>;
  readonly #standDown: () => void;
  readonly #announced = Promise.withResolvers<Record<string, string>>();
  readonly #outOfQueue = new AbortController();
  #said = "";
  #id: string | undefined;

  constructor(
    settings: SettingsOf<"slurm">,
    private readonly request: LaunchRequest,
  ) {
    this.#transport = settings.host === undefined ? { command: [] } : ssh(settings.host, settings.sshArgs);
    this.#variables = { ...outsideAnyJob(request.python.variables), ...this.#transport.variables };
    // While the job waits, srun does not notice that its input has closed.
    this.#standDown = whenOrphaned(through(this.#transport, this.#scancel), this.#variables);
    const srun = startProcess(through(this.#transport, srunCommand(settings, this.#name)), {
      variables: this.#variables,
      cwd: request.workspace,
      onDiagnostics: (text) => this.#hear(text),
    });
    this.process = { ...srun, ended: srun.ended.then((end) => this.#finish(end)) };
  }

  placement(): Promise<Record<string, string>> {
    const unknown = sleep(ANNOUNCEMENT_MS, { jobId: this.#id ?? "unknown", node: "unknown" }, { ref: false });
    return Promise.race([this.#announced.promise, unknown]);
  }

  async explain({ diagnostics }: ProcessEnd): Promise<string | undefined> {
    if (this.#id === undefined) return undefined;
    const state = await this.#squeue("%T", "--states=all");
    const ending = ENDINGS.find(([pattern]) => pattern.test(`${diagnostics}\n${state ?? ""}`))?.[1];
    return ending && `Slurm job ${this.#id} ${ending}`;
  }

  #hear(text: string): void {
    if (this.#outOfQueue.signal.aborted) return;
    this.#said = (this.#said + text).slice(-4_000);
    const [, jobId, node = ""] = ANNOUNCED.exec(this.#said) ?? [];
    if (jobId !== undefined) {
      this.#id = jobId;
      this.#outOfQueue.abort();
      this.#standDown();
      this.#announced.resolve({ jobId, node });
      this.request.onActivity(null);
    } else if (this.#id === undefined) {
      this.#id = QUEUED.exec(this.#said)?.[1];
      if (this.#id !== undefined) void this.#followQueue(this.#id).catch(() => undefined);
    }
  }

  /** Ever more slowly, since a cluster's controller serves many. */
  async #followQueue(id: string): Promise<void> {
    const { signal } = this.#outOfQueue;
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 2, SLOWEST_POLL_MS)) {
      const state = await this.#squeue("%T (%r)");
      signal.throwIfAborted();
      if (state) this.request.onActivity(`Slurm job ${id} is ${state.replace(" (None)", "")}`);
      await sleep(pauseMs, undefined, { signal });
    }
  }

  async #finish({ how, diagnostics }: ProcessEnd): Promise<ProcessEnd> {
    this.#outOfQueue.abort();
    if (how !== CLEAN_END) await this.#cancel();
    this.#standDown();
    return { how, diagnostics: diagnostics.replace(ANNOUNCED, "") };
  }

  /** An srun that is killed, or that loses its ssh, leaves its job in the queue. */
  async #cancel(): Promise<void> {
    for (let round = 0; round < CANCEL_ROUNDS; round += 1) {
      const answered = (await this.#query(...this.#scancel)) !== null;
      if (!answered || !(await this.#squeue("%i"))) return;
      await sleep(CANCEL_PAUSE_MS);
    }
  }

  /** A login script may print before squeue does. */
  async #squeue(format: string, ...args: string[]): Promise<string | undefined> {
    const text = await this.#query("squeue", "--noheader", `--name=${this.#name}`, `--format=assay:${format}`, ...args);
    return /assay:(.*)$/.exec(text ?? "")?.[1];
  }

  #query(...command: string[]): Promise<string | null> {
    return query(through(this.#transport, command), this.#variables, this.request.workspace);
  }
}

function srunCommand(settings: SettingsOf<"slurm">, name: string): string[] {
  const { partition, account, cpus, memory, gpus, time, args = [] } = settings;
  // Through a login node, its shell does this.
  const python = settings.host === undefined ? expandTilde(settings.python) : settings.python;
  return [
    ...["srun", "--nodes=1", "--ntasks=1", ...option("partition", partition), ...option("account", account)],
    ...[...option("cpus-per-task", cpus), ...option("mem", memory), ...option("gpus", gpus), ...option("time", time)],
    ...[...args, `--job-name=${name}`, "/bin/sh", "-c", ANNOUNCE, "sh", ...bootstrapCommand({ ...settings, python })],
  ];
}

function outsideAnyJob(variables: Record<string, string>): Record<string, string> {
  if (variables.SLURM_JOB_ID === undefined) return variables;
  const kept = Object.entries(variables).filter(([name]) => !name.startsWith("SLURM_") || OF_THE_CLUSTER.test(name));
  return Object.fromEntries(kept);
}
