import { realpath } from "node:fs/promises";
import { messageOf } from "../base/errors";
import { assayHome } from "../base/home";
import type { Log } from "../base/log";
import type { AssayEvent, Emit } from "../protocol/events";
import { Memory } from "./agent/memory";
import { Provenance } from "./provenance/provenance";
import { recover } from "./sessions/recovery";
import { Session } from "./sessions/session";
import { openDatabase, type OpenedDatabase } from "./store/open";
import { Store } from "./store/store";
import { ProjectRecord } from "./travel/project-record";
import { Checkpoints } from "./variables/checkpoints";

/** Events are numbered from 1, in the order in which they happen. */
export type Subscriber = (event: AssayEvent, seq: number) => unknown;

interface Options {
  log: Log;
  checkpointBytes: () => number;
  budgetBytes: () => number;
}

/** What all clients of one folder share: what is stored, what happens, and which sessions are in use. */
export class Workspace {
  readonly store: Store;
  readonly provenance: Provenance;
  readonly record: ProjectRecord;
  readonly checkpoints: Checkpoints;
  readonly memory: Memory;
  /** What the user should know about opening the store. */
  readonly notices: string[];
  /** The sessions in which some client has begun work, by key. */
  readonly sessionsInUse = new Map<string, Session>();
  /** Those that may still write through the parts above. */
  readonly clients = new Set<object>();
  readonly #subscribers = new Set<Subscriber>();
  readonly #log: Log;
  #lastEvent = 0;

  static async open(folder: string, options: Options): Promise<Workspace> {
    const database = await openDatabase({ home: assayHome(), workspace: folder, log: options.log });
    try {
      const workspace = new Workspace(await realpath(folder), database, options);
      await workspace.provenance.archive.catchUp();
      workspace.notices.push(...workspace.record.problems);
      return workspace;
    } catch (error) {
      database.db.close();
      throw error;
    }
  }

  private constructor(
    readonly folder: string,
    database: OpenedDatabase,
    { log, checkpointBytes, budgetBytes }: Options,
  ) {
    const store = (this.store = new Store(database.db, database.folder));
    this.#log = log;
    this.provenance = new Provenance({ workspace: folder, store, emit: this.emit, log, budgetBytes });
    const { archive, closing } = this.provenance;
    this.record = new ProjectRecord(archive, () => this.emit({ type: "artifacts.changed", paths: [] }));
    archive.catchUp = () => this.record.follow(closing);
    this.checkpoints = new Checkpoints({ store, log, provenance: this.provenance, limitBytes: checkpointBytes });
    this.memory = new Memory(database.folder);
    this.notices = database.notices;
    recover(store, this.emit);
    this.provenance.finishRefreshes();
  }

  /** The number of the latest event. */
  get lastEvent(): number {
    return this.#lastEvent;
  }

  subscribe(listener: Subscriber): () => void {
    this.#subscribers.add(listener);
    return () => void this.#subscribers.delete(listener);
  }

  readonly emit: Emit = (event) => {
    const seq = ++this.#lastEvent;
    for (const subscriber of this.#subscribers) {
      try {
        subscriber(event, seq);
      } catch (error) {
        this.#log.warn(`A listener for ${event.type} failed: ${messageOf(error)}`);
      }
    }
  };
}
