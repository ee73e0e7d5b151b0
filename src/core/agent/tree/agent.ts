import type { LimitFunction } from "p-limit";
import { AssayError, codeOf, messageOf } from "../../../base/errors";
import type { AgentKey } from "../../../protocol/agent";
import type { CellResult } from "../../../protocol/cell";
import { LANGUAGE_NAMES, type Language } from "../../../protocol/environment";
import type { CellSource } from "../../execution/cell-run";
import type { EnvironmentChoice } from "../../execution/kernel-slot";
import { CellRunner, type CellRequest } from "../../execution/runner";
import { Transcript } from "../../transcript/transcript";
import type { Approvals } from "../approvals";
import type { Assignment } from "../assignment";
import { BackgroundCells } from "../background";
import { Children, type ChildHandle, type ChildSetup } from "../children";
import { compact, type Kept } from "../compaction";
import { refreshWorkspace } from "../refreshing";
import { answerHostCall } from "../host/calls";
import { Inbox } from "../inbox";
import type { Run, RunSetup, Submission } from "../run";
import { Stalls } from "../stalls";
import type { WorkspaceFacts } from "../workspace-facts";
import type { ChildSemaphore } from "./semaphore";
import type { Services } from "./services";

/** Faults that the model can work around. Any other needs the user, and ends the run. */
const FOR_THE_MODEL = new Set<string | undefined>(["environment.no-r", "environment.switch"]);

/** What the agents of one session share. */
export interface Tree {
  readonly services: Services;
  /** Those that have not ended, by id. */
  readonly agents: Map<string, Agent>;
  readonly approvals: Approvals;
  readonly semaphore: ChildSemaphore;
  readonly workspaceFacts: WorkspaceFacts;
  /** Holds the whole tree's sub-calls to the configured number at a time. */
  readonly subCalls: LimitFunction;
  newChild(parent: Agent, setup: ChildSetup): ChildHandle;
}

/** What a root and a child both are: a conversation, the runner of its cells, and the work that it has started. */
export class Agent {
  readonly services: Services;
  readonly transcript: Transcript;
  readonly inbox: Inbox;
  readonly stalls: Stalls;
  readonly runner: CellRunner;
  readonly children: Children;
  readonly background: BackgroundCells;
  /** By model: how many tokens its provider last counted for each one that Assay estimated. */
  readonly tokenScales = new Map<string, number>();

  /** `parent` and `assignment` are null for a session's root. */
  constructor(
    readonly tree: Tree,
    readonly key: AgentKey,
    choice: EnvironmentChoice,
    readonly parent: Agent | null = null,
    readonly assignment: Assignment | null = null,
  ) {
    const services = (this.services = tree.services);
    const { store, settings, log } = services;
    this.transcript = new Transcript(key, store, services.emit);
    this.inbox = new Inbox(this.transcript);
    this.stalls = new Stalls((stall) => this.transcript.tell({ type: "stall", stall }), parent?.stalls);
    this.runner = new CellRunner({
      services,
      frontend: this.transcript,
      parentAgentId: parent?.key.agentId ?? null,
      choice,
      sandboxed: () => settings.approval === "sandbox",
      checkTrust: () => services.checkTrust(),
      checkpoints: assignment ? null : services.checkpoints,
      preload: assignment?.shared?.modules,
      initialize: async (kernel, signal) => assignment?.loadShared(kernel, store.generations, signal),
    });
    this.children = new Children(key, store.children, (setup) => tree.newChild(this, setup));
    this.background = new BackgroundCells(this.runner, this.transcript, store, log);
    tree.agents.set(key.agentId, this);
  }

  /** 0 for a root. */
  get depth(): number {
    return this.parent ? this.parent.depth + 1 : 0;
  }

  /** Runs a cell in the foreground kernel. Whatever happens, the cell is stored and the model hears of it. */
  async runCell(
    run: Run,
    source: Omit<CellSource, "runId">,
    toolCallId?: string,
  ): Promise<{ result: CellResult; submission?: Submission }> {
    const { approvals } = this.tree;
    const byModel = source.author === "model";
    const approval: CellRequest["approval"] = {
      needed: () => approvals.needed("run_cell", "write"),
      ask: ({ cellId, code, language }, signal) =>
        approvals.ask(this, { name: "run_cell", arguments: { code, language }, entryId: cellId }, "write", signal),
    };
    const endsRun = (fault: unknown): boolean => byModel && !FOR_THE_MODEL.has(codeOf(fault));
    let submission: Submission | undefined;
    const outcome = await this.runner.run({
      ...source,
      runId: run.id,
      signal: run.signal,
      approval: byModel ? approval : undefined,
      onHostCall: this.#hostCalls(run, (submitted) => (submission = submitted)),
      commit: (cell, save) => this.transcript.appendCell(cell, toolCallId, save),
      // A fault that ends a run is shown once, as that run's, with its remedy.
      errorFor: (fault) => (endsRun(fault) ? new Error("The cell could not be started.") : fault),
    });
    if (!("fault" in outcome) || (byModel && !endsRun(outcome.fault))) return { result: outcome.result, submission };
    if (byModel) this.transcript.note(messageOf(outcome.fault));
    throw outcome.fault;
  }

  /** Resolves to the summary, or to "" when there was nothing to summarise. A root's goes to the memory history too. */
  compact(run: RunSetup, kept: Kept): Promise<string> {
    const { transcript, assignment, services, key } = this;
    const onSummary = (summary: string): void => {
      if (!assignment) services.store.history.append(summary, key.sessionKey);
    };
    return compact({ transcript, onSummary, describeVariables: () => this.describeVariables(run.signal) }, run, kept);
  }

  /** What its kernels hold now, for a model that cannot see the cells that made it. */
  async describeVariables(signal: AbortSignal): Promise<string> {
    const lines = [];
    for (const language of Object.keys(this.runner.kernels) as Language[]) {
      const names = await this.runner.kernels[language].variableNames(signal);
      if (names) lines.push(`${LANGUAGE_NAMES[language]} variables that are alive: ${names}.`);
    }
    return lines.join("\n") || "No kernel is running, so no variable is alive.";
  }

  /** Stops the cells of the foreground kernels. Their variables stay. */
  interrupt(): void {
    void this.runner.stop(({ cell }) => cell.author !== "background");
  }

  /** Tells the model what has happened to its kernels and background cells since its last run. */
  async catchUp(signal: AbortSignal): Promise<void> {
    const news = [...(await this.runner.news(signal)), ...this.background.takeNews()];
    if (news.length > 0) this.transcript.note(news.join("\n"));
  }

  /** Ends all that the agent has started, and drops what it holds from its conversation. It can then begin another. */
  async forget(options: { checkpoint: boolean }): Promise<void> {
    await Promise.all([this.runner.stop(), this.children.stopAll()]);
    await this.runner.reset(options);
    this.background.takeNews();
    this.tree.approvals.revoke();
  }

  /** Ends the agent, and all that it has started. */
  async close(): Promise<void> {
    await Promise.all([this.runner.close(), this.children.stopAll()]);
    this.tree.agents.delete(this.key.agentId);
  }

  /** Answers the `host` object for the cells of a run. Without `submit`, they cannot end it. */
  #hostCalls(run: Run, submit?: (submission: Submission) => void): CellRequest["onHostCall"] {
    const { tree, services, runner, children, background, assignment, transcript } = this;
    return (call, cell, kernel) =>
      answerHostCall(
        {
          cell,
          kernel,
          run,
          runner,
          children,
          background,
          assignment,
          submit,
          depth: this.depth,
          config: services.settings.config,
          environments: services.environments,
          models: services.models,
          toolbox: services.toolbox,
          provenance: services.provenance,
          findings: services.store.findings,
          refresh: (provenance, options) =>
            refreshWorkspace(
              { ...services, provenance, sandboxed: () => services.settings.approval === "sandbox" },
              options,
            ),
          subCalls: tree.subCalls,
          workspaceFacts: tree.workspaceFacts,
          setActivity: (text) => transcript.setActivity(text),
          askApproval: (request, signal) => tree.approvals.ask(this, request, "external", signal),
          startInBackground: (code) => this.#startInBackground(run, code),
        },
        call,
      );
  }

  /** The cell outlives the run, unless that run is stopped. */
  #startInBackground(run: Run, code: string): string {
    const { liveKernels } = this.services.settings.config.limits;
    if ([...this.tree.agents.values()].flatMap(({ background }) => background.running).length >= liveKernels) {
      throw new AssayError("limit.kernels", `${liveKernels} background cells are running (limits.liveKernels).`, {
        remedy: "Wait for one to end, or interrupt one.",
      });
    }
    return this.background.start({ code, runId: run.id, signal: run.signal, onHostCall: this.#hostCalls(run) });
  }
}
