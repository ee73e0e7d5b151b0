import { AssayError } from "../base/errors";
import type { Core } from "../core/core";
import { findingId } from "../core/execution/findings";
import { toRecorded } from "../core/store/tables/findings";
import type { Finding, RecordedFinding } from "../protocol/finding";

/** A finding, or its `id`. */
export type FindingChoice = string | Pick<Finding, "kind" | "message">;

/** `assay.findings`: what Assay has noticed about the data in this workspace's cells. */
export class FindingsApi {
  readonly #core: Core;

  /** @internal */
  constructor(core: Core) {
    this.#core = core;
  }

  /** Each once, with the cell in which it was last found. The newest come first. */
  list(): RecordedFinding[] {
    return this.#core.services.store.findings.latest().map(toRecorded);
  }

  /** It is not said again in this workspace, and is marked as dismissed wherever it is kept. */
  dismiss(finding: FindingChoice): void {
    this.#setDismissed(finding, true);
  }

  /** Takes back a dismissal. */
  restore(finding: FindingChoice): void {
    this.#setDismissed(finding, false);
  }

  #setDismissed(finding: FindingChoice, dismissed: boolean): void {
    const { store, emit } = this.#core.services;
    const id = typeof finding === "string" ? finding : findingId(finding);
    const places = store.findings.withId(id);
    if (places.length === 0) {
      const which = typeof finding === "string" ? `the id "${finding}"` : "that kind and message";
      throw new AssayError("usage.unknown-finding", `No finding in this workspace has ${which}.`, {
        remedy: "`assay findings` lists them.",
      });
    }
    store.findings.setDismissed(id, dismissed);
    for (const { cellId } of places.filter(({ telling }) => telling !== "known")) {
      const cell = store.cells.get(cellId);
      // An event would bring back the card of a cell that was cleared away.
      if (!cell || !store.transcript.hasEntry(cell, cellId)) continue;
      const { sessionKey, agentId } = cell;
      emit({ type: "entry", sessionKey, agentId, entry: { id: cellId, type: "cell", cell } });
    }
    emit({ type: "artifacts.changed", paths: [] });
  }
}
