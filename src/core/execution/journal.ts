import { createHash } from "node:crypto";
import type { AgentKey } from "../../protocol/agent";
import type { CellStatus } from "../../protocol/cell";
import type { JournalTable, StoredAnswer } from "../store/tables/journal";

/** One request of a cell: an answer that was paid for already, or else the place for the one it is about to pay for. */
export type Claim = (
  { kind: "stored"; answer: unknown; tokens: number } | { kind: "new"; record(answer: unknown, tokens: number): void }
) & {
  /** Says that no answer reached the cell, so that one that is stored stays, even if the cell succeeds. */
  giveBack(): void;
};

interface Request {
  times: number;
  left: StoredAnswer[];
  used: number[];
}

/** One cell's use of its agent's journal of sub-call answers and child results. */
export class CellJournal {
  readonly #requests = new Map<string, Request>();
  #position = 0;
  #status: CellStatus | undefined;

  constructor(
    private readonly table: JournalTable,
    private readonly agent: AgentKey,
    private readonly cellId: string,
    private readonly runId: string,
  ) {}

  /** @param request All that could change the answer. */
  claim(request: unknown, fresh: boolean): Claim {
    const identity = createHash("sha256").update(JSON.stringify(request)).digest("hex");
    const seen = this.#requests.get(identity) ?? { times: 0, left: this.table.left(this.agent, identity), used: [] };
    this.#requests.set(identity, seen);
    seen.times += 1;

    let held = fresh ? undefined : seen.left.shift();
    const giveBack = (): void => {
      if (seen.times > 1) return;
      Object.assign(seen, { times: 0, used: [] });
      if (held) seen.left.unshift(held);
    };
    if (held) {
      seen.used.push(held.seq);
      this.table.renew(held.seq, this.runId);
      return { kind: "stored", answer: held.answer, tokens: held.tokens, giveBack };
    }
    const entry = { cellId: this.cellId, runId: this.runId, identity, position: this.#position++ };
    const record = (answer: unknown, tokens: number): void => {
      if (!this.#spent(seen)) held = this.table.add(this.agent, { ...entry, answer, tokens });
    };
    return { kind: "new", record, giveBack };
  }

  /** To be called in the transaction that ends the cell. */
  settle(status: CellStatus): void {
    this.#status = status;
    for (const [identity, request] of this.#requests) {
      if (this.#spent(request)) this.table.retire(this.agent, identity, this.cellId, request.used);
    }
  }

  /**
   * A request made several times is sampling. While the kernel lives it may still hold those samples, and a replay
   * would add duplicates of them.
   */
  #spent({ times }: Request): boolean {
    if (this.#status === undefined || this.#status === "crashed") return false;
    return times > (this.#status === "ok" ? 0 : 1);
  }
}
