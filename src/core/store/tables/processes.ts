import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "../../../base/errors";
import type { Sql } from "../database/sql";

const HEARTBEAT_MS = 30_000;
/** A process on another machine cannot be asked, so it counts as gone after this long a silence. */
const SILENCE_MS = 300_000;

interface ProcessRow {
  host_id: string;
  machine: string;
  pid: number;
  birth: string | null;
  seen_at: number;
}

/** The processes that use this database, so that work left by a dead one can be told from work in progress. */
export class ProcessTable {
  readonly ownId = randomUUID();
  readonly #heartbeat: NodeJS.Timeout;

  constructor(private readonly sql: Sql) {
    this.#announce();
    this.#heartbeat = setInterval(() => {
      try {
        this.#announce();
      } catch {
        // The next write that matters reports the fault.
      }
    }, HEARTBEAT_MS).unref();
  }

  /** Those that have closed or died, and whose unfinished work has not been settled. */
  gone(): string[] {
    return this.sql
      .all<ProcessRow>("SELECT * FROM hosts WHERE host_id != ?", this.ownId)
      .filter((row) => !isAlive(row))
      .map((row) => row.host_id);
  }

  /** False when another process has forgotten it first. */
  forget(processId: string): boolean {
    return this.sql.run("DELETE FROM hosts WHERE host_id = ?", processId) > 0;
  }

  /** The row stays, marked as gone, so that the next process settles whatever this one could not. */
  leave(): void {
    clearInterval(this.#heartbeat);
    this.sql.run("UPDATE hosts SET seen_at = 0 WHERE host_id = ?", this.ownId);
  }

  #announce(): void {
    const { pid } = process;
    const values = [this.ownId, hostname(), pid, birthOf(pid), Date.now()];
    this.sql.run("INSERT OR REPLACE INTO hosts VALUES (?, ?, ?, ?, ?)", ...values);
  }
}

function isAlive(host: ProcessRow): boolean {
  if (host.seen_at === 0) return false;
  if (host.machine !== hostname()) return Date.now() - host.seen_at < SILENCE_MS;
  if (host.birth !== null) return birthOf(host.pid) === host.birth;
  try {
    return process.kill(host.pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

/** When a running process began, which tells it from a later one with its pid. Only Linux gives this cheaply. */
function birthOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? null : (fields[19] ?? null);
  } catch {
    return null;
  }
}
