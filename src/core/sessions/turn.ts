import { withoutRuntimeContext, type Message } from "../../protocol/message";
import type { ModelInfo, ModelSelector } from "../../protocol/model";
import { toCheckedNumber } from "../../protocol/number";
import type { Usage } from "../../protocol/usage";
import { Hooks, type Hook, type RunResult } from "../agent/hooks";
import { commitMessage, type UserMessage } from "../agent/inbox";
import { announce, conclude, converse } from "../agent/tree/conversation";
import { endingOf, explain, report, startRun, type Ending, type Run, type RunSetup } from "../agent/run";
import type { RunContext } from "../agent/run-context";
import { trim } from "./archive";
import { parseCommand, runCommand } from "./commands";
import type { TurnListeners, TurnRequest } from "./listeners";
import type { Session } from "./session";

export interface Turn {
  request: Omit<TurnRequest, "metadata">;
  /** Called when the turn has come. It gives null to carry on from the transcript as it is. */
  compose(signal: AbortSignal): Promise<UserMessage | null>;
  selector?: ModelSelector;
  context?: RunContext;
  hooks?: readonly Hook[];
  signal?: AbortSignal;
  /** The signal aborts when the run is stopped, and then no event may hold it back. */
  observe?: (event: Parameters<NonNullable<RunSetup["observe"]>>[0], signal: AbortSignal) => void | Promise<void>;
  ephemeral?: boolean;
}

export interface TurnOutcome {
  result: RunResult;
  /** What went wrong, when the stop reason is `error`. */
  fault: unknown;
}

/** One run of a session's root, from the queue to its result. Never rejects. */
export async function takeTurn(session: Session, listeners: TurnListeners, turn: Turn): Promise<TurnOutcome> {
  const hooks = new Hooks(turn.hooks ?? [], session.services.log);
  const running = new TurnInProgress(session, listeners, turn);
  const outcome = await session.stoppable(turn.signal, (signal) => running.take(signal, hooks));
  // The session is free again by now, so these may use it.
  if (running.persisted && !turn.ephemeral) await listeners.persisted(running.persisted);
  await hooks.afterRun(outcome.result);
  return outcome;
}

class TurnInProgress {
  /** Set once the turn's message is stored. */
  persisted: TurnRequest | undefined;
  readonly #startedAt = performance.now();
  #model: ModelInfo | null | undefined;
  #messages: Message[] = [];
  #warnings: string[] = [];
  #sessionUsage: Usage | undefined;

  constructor(
    private readonly session: Session,
    private readonly listeners: TurnListeners,
    private readonly turn: Turn,
  ) {}

  async take(signal: AbortSignal, hooks: Hooks): Promise<TurnOutcome> {
    const { session, turn } = this;
    const run = startRun({
      ...session.runSetup(signal, turn.selector),
      hooks,
      observe: (event) => turn.observe?.(event, signal),
    });
    let ending: Ending | undefined;
    try {
      await session.inTurn(signal, async () => {
        const earlier = session.root.transcript.warnings.length;
        ending = await this.#answer(run);
        this.#warnings = session.root.transcript.warnings.slice(earlier);
        this.#sessionUsage = session.services.store.sessions.get(session.key)?.usage;
        trim(session.services.store, session.root.key);
        this.#messages = session.root.transcript.messages().map(withoutRuntimeContext);
      });
    } catch (error) {
      if (ending?.stopReason !== "error") {
        ending = endingOf(error, signal);
        if (ending.stopReason === "error") announce(session.root, ending);
      }
    }
    // A run that never got its turn still has a beginning.
    if (this.#model === undefined) await run.observe?.(this.#start(run));
    const ended = ending as Ending;
    return { result: this.#result(run, ended), fault: ended.fault };
  }

  async #answer(run: Run): Promise<Ending> {
    const { session, turn } = this;
    const { root, services } = session;
    let ending: Ending;
    session.running = true;
    session.meter = run.meter;
    try {
      await report(run, root.transcript, this.#start(run));
      const request = { ...turn.request, metadata: services.store.sessions.get(session.key)?.metadata ?? {} };
      const command = parseCommand(request.message);
      if (command) {
        ending = await runCommand(session, run, command);
        this.persisted = request;
      } else {
        root.inbox.open();
        await this.#receive(run, request);
        ending = await converse(root, run);
      }
    } catch (error) {
      ending = await conclude(root, run, endingOf(error, run.signal));
    }
    session.running = false;
    root.transcript.tell({ type: "run.ended", stopReason: ending.stopReason });
    services.emit({ type: "sessions.changed" });
    return ending;
  }

  async #receive({ signal }: Run, request: TurnRequest): Promise<void> {
    const { session, turn } = this;
    const { root } = session;
    signal.throwIfAborted();
    const sent = await turn.compose(signal);
    const message = sent && (await this.listeners.withContext(sent.message, request, signal));
    await root.catchUp(signal);
    if (sent && message) {
      commitMessage(root.transcript, { ...sent, message });
      session.name(sent.text);
    }
    this.persisted = request;
    root.runner.context = turn.context ?? root.runner.context;
    root.tree.workspaceFacts.refresh();
  }

  #start(run: Run): Parameters<typeof report>[2] {
    try {
      this.#model = run.model().info;
    } catch {
      // A slash command needs no model, and any other run meets this fault again.
      this.#model = null;
    }
    return { type: "run.started", model: this.#model?.model ?? null, modelPreset: this.#model?.modelPreset ?? null };
  }

  #result({ toolsUsed, meter, findings }: Run, ending: Ending): RunResult {
    const { stopReason, content = "", submission, numbers = [] } = ending;
    return {
      content,
      output: submission ? submission.output : null,
      toolsUsed,
      messages: this.#messages,
      usage: { ...meter.usage },
      stopReason,
      error: stopReason === "cancelled" ? null : explain(ending),
      metadata: {
        model: this.#model?.model ?? null,
        modelPreset: this.#model?.modelPreset ?? null,
        latencyMs: Math.round(performance.now() - this.#startedAt),
        sessionUsage: this.#sessionUsage ?? { ...meter.usage },
        completionBullets: submission?.bullets ?? [],
        numbers: numbers.map(toCheckedNumber),
        findings,
        warnings: this.#warnings,
      },
    };
  }
}
