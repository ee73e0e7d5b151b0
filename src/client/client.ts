import { messageOf } from "../base/errors";
import type { Log } from "../base/log";
import { Peer, type Channel, type Handlers } from "../base/rpc";
import type { AssayEvent } from "../protocol/events";
import type { ClientRequests, Requests, Sequenced } from "../protocol/requests";
import type { ClientSetup, WorkspaceInfo } from "../protocol/workspace";

export interface ClientOptions extends ClientSetup {
  /** What the server may ask of this client. Without `approval/ask`, whatever needs approval is denied. */
  handlers?: Partial<Handlers<ClientRequests>>;
  log: Log;
}

type Listener = (event: Sequenced<AssayEvent>) => unknown;

/** A connection to the server of one workspace. */
export class Client {
  readonly request: Peer<Requests>["request"];
  readonly #peer: Peer<Requests>;
  readonly #listeners = new Set<Listener>();

  static async connect(channel: Channel, { handlers = {}, log, ...setup }: ClientOptions): Promise<Client> {
    const peer = new Peer<Requests>(channel);
    peer.answer<ClientRequests>(handlers);
    try {
      return new Client(peer, await peer.request("initialize", { ...setup, answers: Object.keys(handlers) }), log);
    } catch (error) {
      peer.close();
      throw error;
    }
  }

  private constructor(
    peer: Peer<Requests>,
    readonly workspace: WorkspaceInfo,
    log: Log,
  ) {
    this.#peer = peer;
    this.request = peer.request.bind(peer);
    peer.onNotification("events", ({ events }) => {
      for (const event of events) {
        for (const listener of [...this.#listeners]) {
          try {
            listener(event);
          } catch (error) {
            log.warn(`A listener for ${event.type} failed: ${messageOf(error)}`);
          }
        }
      }
    });
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Resolves once the listeners have had every event that happened before this call. */
  async caughtUp(): Promise<void> {
    await this.request("client/ping", {});
  }

  /** Ends the connection, but not the work that it started. */
  close(): void {
    this.#peer.close();
  }
}
