import type { ModelEvent } from "../model";
import type { Diagnosis } from "./failure";

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 30_000;

/** Decides whether one request is made again, and when. The same for every API. */
export class Retries {
  #made = 0;
  #timeouts = 0;

  constructor(private readonly most: number) {}

  /** The retry that follows this failure, or nothing when it is final. */
  after({ error, retryReason, waitMs }: Diagnosis): (ModelEvent & { type: "retry" }) | undefined {
    // Silence takes minutes to find out, so it gets one more try, not four.
    if (error.code === "model.timeout") this.#timeouts += 1;
    if (!retryReason || this.#made >= this.most || this.#timeouts > 1) return undefined;
    this.#made += 1;
    return { type: "retry", attempt: this.#made, delayMs: waitMs ?? backoffMs(this.#made), reason: retryReason };
  }
}

/** Doubles with each retry. The random part keeps the children of one call from returning together. */
function backoffMs(retry: number): number {
  return Math.round(Math.min(FIRST_DELAY_MS * 2 ** (retry - 1), LONGEST_DELAY_MS) * (0.75 + Math.random() / 4));
}
