import { z } from "zod";
import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { abortable } from "../../base/waiting";
import { withBlocks, type ContextBlock, type Message } from "../../protocol/message";

/** A turn, as context providers and listeners see it. */
export interface TurnRequest {
  sessionKey: string;
  channel: string;
  chatId: string;
  senderId: string;
  message: string;
  workspace: string;
  /** The run's own option. It is never stored. */
  attributes: Record<string, unknown>;
  /** A copy of the session's. */
  metadata: Record<string, unknown>;
}

type Blocks = ContextBlock | ContextBlock[] | null | undefined;

/** Gives the model, and only the model, more to go with a message. One that throws is logged and left out. */
export type ContextProvider = (request: TurnRequest) => Blocks | Promise<Blocks>;

export interface PersistedTurn {
  context: TurnRequest;
  senderId: string;
}

/** The run waits for it. One that throws is logged, and affects nothing else. */
export type TurnListener = (event: PersistedTurn) => unknown;

const blocksSchema = z.array(z.object({ source: z.string(), content: z.string() }));

/** What programs have registered to take part in every turn. */
export class TurnListeners {
  readonly #providers = new Set<{ call: ContextProvider }>();
  readonly #persisted = new Set<{ call: TurnListener }>();

  constructor(private readonly log: Log) {}

  addContextProvider(provider: ContextProvider): () => void {
    return register(this.#providers, provider);
  }

  onPersisted(listener: TurnListener): () => void {
    return register(this.#persisted, listener);
  }

  /** The message with the providers' blocks. */
  async withContext(message: Message, request: TurnRequest, signal: AbortSignal): Promise<Message> {
    const blocks: ContextBlock[] = [];
    for (const { call } of [...this.#providers]) {
      const provided = (async () => blocksSchema.parse([(await call(copyOf(request))) ?? []].flat()))();
      blocks.push(
        ...(await abortable(
          provided.catch((error: unknown) => this.#skip("A context provider", error)),
          signal,
        )),
      );
    }
    return withBlocks(message, blocks);
  }

  async persisted(request: TurnRequest): Promise<void> {
    for (const { call } of [...this.#persisted]) {
      try {
        await call({ context: copyOf(request), senderId: request.senderId });
      } catch (error) {
        this.#skip("A listener for persisted turns", error);
      }
    }
  }

  #skip(who: string, error: unknown): never[] {
    this.log.warn(`${who} failed: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`);
    return [];
  }
}

/** A function that is registered twice is called twice, and each registration ends by itself. */
function register<Callback>(registry: Set<{ call: Callback }>, call: Callback): () => void {
  const registration = { call };
  registry.add(registration);
  return () => void registry.delete(registration);
}

function copyOf(request: TurnRequest): TurnRequest {
  return { ...request, attributes: { ...request.attributes }, metadata: structuredClone(request.metadata) };
}
