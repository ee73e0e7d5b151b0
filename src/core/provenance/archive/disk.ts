import { Worker } from "node:worker_threads";
import { assetPath } from "../../../base/assets";
import type { SKIPPED } from "../../../base/skipped-folders";
import type { KnownHash } from "../../store/tables/hashes";

export interface FileFacts {
  type: "file" | "folder" | "other";
  bytes: number;
  mode: number;
  modifiedMs: number;
  /** Unlike `modifiedMs`, no program can set it. */
  changedMs: number;
  bornMs: number;
  /** Differs after any ordinary write. */
  signature: string;
}

export interface Fingerprint extends FileFacts {
  /** Null past `maxHashedBytes`. */
  sha256: string | null;
  /** Set when the hash was worked out just now, and will hold for as long as the file has this stamp. */
  stamp?: string;
  stored: boolean;
  /** Why a file within the limit was not stored. */
  problem?: string;
}

export type FoundFile = FileFacts & { path: string };

interface Walk {
  root: string;
  skip: typeof SKIPPED;
}

/** Each task's input and output. A null stands for a path at which there is no such file. */
interface Tasks {
  stat: [{ paths: string[] }, (FileFacts | null)[]];
  fingerprint: [
    { paths: string[]; follow: boolean; keep?: { blobs: string; maxBytes: number }; maxHashedBytes?: number },
    (Fingerprint | null)[],
  ];
  recall: [{ hashes: KnownHash[] }, null];
  put: [{ blobs: string; content: string; encoding: "utf8" | "base64" }, { sha256: string; bytes: number }];
  folders: [Walk & { paths: string[]; maxEntries: number }, string[]];
  scan: [Walk & { sinceMs: number; maxEntries: number }, FoundFile[]];
  changes: [Walk & { paths: string[]; appeared: string[]; late: string[]; sinceMs: number }, FoundFile[]];
  list: [
    {
      listings: { folder: string; fits?: RegExp; depth: number; untilMs?: number }[];
      ignored: RegExp;
      maxEntries: number;
    },
    (string[] | null)[],
  ];
  openings: [{ sinceMs: number; untilMs: number }, string[]];
  remove: [{ folder: string }, null];
  targets: [{ paths: string[] }, (string | null)[]];
  commit: [{ folder: string }, string | null];
  uncommitted: [{ folder: string; timeoutMs: number }, boolean | null];
}

interface Reply {
  id: number;
  output?: unknown;
  error?: { message: string; code?: string };
}

/** The thread that hashes, copies and walks. It starts at first use, and keeps the process alive only while it works. */
export class Disk {
  #worker: Worker | undefined;
  #lastId = 0;
  #closed = false;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();

  run<Task extends keyof Tasks>(task: Task, input: Tasks[Task][0]): Promise<Tasks[Task][1]> {
    if (this.#closed) return Promise.reject(new Error("Assay is closed."));
    const worker = (this.#worker ??= this.#start());
    const id = (this.#lastId += 1);
    const reply = Promise.withResolvers<unknown>();
    this.#waiting.set(id, reply);
    worker.ref();
    worker.postMessage({ id, task, input });
    return reply.promise as Promise<Tasks[Task][1]>;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#worker?.terminate();
  }

  #start(): Worker {
    const worker = new Worker(assetPath("src", "workers", "disk", "worker.mjs"), { execArgv: [] });
    let cause: unknown;
    worker.on("message", ({ id, output, error }: Reply) => {
      const reply = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (this.#waiting.size === 0 && !this.#closed) worker.unref();
      if (error) reply?.reject(Object.assign(new Error(error.message), { code: error.code }));
      else reply?.resolve(output);
    });
    worker.on("error", (error) => (cause = error));
    worker.on("exit", () => {
      this.#worker = undefined;
      for (const reply of this.#waiting.values()) reply.reject(cause ?? new Error("Assay is closed."));
      this.#waiting.clear();
    });
    return worker;
  }
}
