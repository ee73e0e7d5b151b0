import type { Readable, Writable } from "node:stream";
import {
  type CancellationToken,
  CancellationTokenSource,
  createMessageConnection,
  ErrorCodes,
  type MessageConnection,
  ProgressType,
  ResponseError,
} from "vscode-jsonrpc/node";
import type { Method, Notifications } from "../protocol/requests";
import { AssayError, codeOf, messageOf } from "./errors";

/** The two directions of a socket, or of a pair of streams in memory. */
export interface Channel {
  input: Readable;
  output: Writable;
}

type AnyMethod = Method<object, unknown, unknown>;
type Table<Methods> = Record<keyof Methods, AnyMethod>;

export interface CallOptions<Progress> {
  /** The call still waits for its answer, which may be a result. If it is a failure, the signal's reason stands in. */
  signal?: AbortSignal | undefined;
  onProgress?: (progress: Progress) => void;
}

export interface Call<Progress> {
  /** Aborts when the caller cancels. */
  signal: AbortSignal;
  report: (progress: Progress) => void;
}

// eslint-disable-next-line @typescript-eslint/no-invalid-void-type -- JSON-RPC sends "nothing" as null
type Answer<Result> = [Result] extends [null] ? void : Result;

export type Handlers<Methods extends Table<Methods>> = {
  [Name in keyof Methods]: (
    params: Methods[Name]["params"],
    call: Call<Methods[Name]["progress"]>,
  ) => Answer<Methods[Name]["result"]> | Promise<Answer<Methods[Name]["result"]>>;
};

interface Failure {
  name: string;
  stack: string | undefined;
  code: string | undefined;
  remedy: string | undefined;
}

const PROGRESS = new ProgressType<unknown>();

/** One end of a JSON-RPC connection, typed by the table of what it may ask. */
export class Peer<Outgoing extends Table<Outgoing>> {
  readonly #connection: MessageConnection;
  readonly #beforeSending: () => void;
  #tokens = 0;

  /** @param beforeSending Called before each request, answer and report, so that what is held back goes first. */
  constructor({ input, output }: Channel, beforeSending: () => void = () => undefined) {
    this.#connection = createMessageConnection(input, output);
    this.#beforeSending = beforeSending;
    // This rejects the requests that are still open.
    this.#connection.onClose(() => this.#connection.dispose());
    this.#connection.listen();
  }

  async request<Name extends keyof Outgoing & string>(
    name: Name,
    params: Outgoing[Name]["params"],
    { signal, onProgress }: CallOptions<Outgoing[Name]["progress"]> = {},
  ): Promise<Outgoing[Name]["result"]> {
    signal?.throwIfAborted();
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    const progressToken = onProgress && ++this.#tokens;
    let progress: { dispose(): void } | undefined;
    signal?.addEventListener("abort", cancel);
    try {
      if (progressToken) progress = this.#connection.onProgress(PROGRESS, progressToken, onProgress);
      this.#beforeSending();
      return await this.#connection.sendRequest(name, { ...params, progressToken }, cancellation.token);
    } catch (error) {
      signal?.throwIfAborted();
      throw decodeError(error);
    } finally {
      signal?.removeEventListener("abort", cancel);
      progress?.dispose();
    }
  }

  answer<Incoming extends Table<Incoming>>(handlers: Partial<Handlers<Incoming>>): void {
    for (const [name, handler] of Object.entries(handlers as Handlers<Record<string, AnyMethod>>)) {
      this.#connection.onRequest(name, async (sent: { progressToken?: number }, token: CancellationToken) => {
        const { progressToken, ...params } = sent;
        const report = (value: unknown): void => {
          if (progressToken === undefined) return;
          this.#beforeSending();
          void this.#tell(() => this.#connection.sendProgress(PROGRESS, progressToken, value));
        };
        try {
          return await handler(params, { signal: signalOf(token), report });
        } catch (error) {
          throw encodeError(error);
        } finally {
          this.#beforeSending();
        }
      });
    }
  }

  notify<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    void this.#tell(() => this.#connection.sendNotification(name, params));
  }

  onNotification<Name extends keyof Notifications>(name: Name, listener: (params: Notifications[Name]) => void): void {
    this.#connection.onNotification(name, listener);
  }

  onClose(listener: () => void): void {
    this.#connection.onDispose(listener);
  }

  close(): void {
    this.#connection.end();
    this.#connection.dispose();
  }

  async #tell(send: () => Promise<void>): Promise<void> {
    try {
      await send();
    } catch {
      // The other end has gone, and `onClose` says so.
    }
  }
}

/** VS Code's tokens have the same shape. */
export function signalOf(token: CancellationToken): AbortSignal {
  const controller = new AbortController();
  if (token.isCancellationRequested) controller.abort();
  else token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

function encodeError(error: unknown): ResponseError<Failure> {
  const { name, stack } = error instanceof Error ? error : new Error();
  const remedy = error instanceof AssayError ? error.remedy : undefined;
  return new ResponseError(ErrorCodes.InternalError, messageOf(error), { name, stack, code: codeOf(error), remedy });
}

function decodeError(error: unknown): Error {
  const failure = error instanceof ResponseError ? (error.data as Failure | undefined) : undefined;
  if (!failure) {
    return new AssayError("server.connection", `A request was not answered: ${messageOf(error)}`, {
      remedy: "Reload the window, or run the command again.",
      cause: error,
    });
  }
  const { name, stack, code, remedy } = failure;
  const message = messageOf(error);
  const ours = code !== undefined && (remedy !== undefined || name === "AssayError");
  // eslint-disable-next-line no-restricted-syntax -- the message ends in its remedy already
  return Object.assign(ours ? new AssayError(code, message) : new Error(message), { name, stack, code, remedy });
}
