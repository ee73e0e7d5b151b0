// Code that came with a record is a stranger's. It runs only once the user has seen it and agreed.
import { AssayError } from "../../base/errors";
import { counted } from "../../base/text";
import type { Review } from "../../protocol/project-record";
import type { ReproduceOptions } from "../../protocol/reproduction";
import type { Store } from "../store/store";

/** The client that wants such code run. */
export interface Reviewer {
  /** Its caller named the approval mode `auto` or `sandbox`. A default in a config or a setting does not count. */
  waives(): boolean;
  /** Null when there is nobody to ask. */
  ask: ((review: Review, signal: AbortSignal) => Promise<boolean>) | null;
}

/** Resolves if all of these cells may run. */
export async function requireAgreement(
  { store, reviewer }: { store: Store; reviewer: Reviewer },
  cells: Review["cells"],
  { buildEnv = false, agreedCode = [] }: Pick<ReproduceOptions, "buildEnv" | "agreedCode">,
  signal: AbortSignal,
): Promise<void> {
  if (reviewer.waives()) return;
  for (const code of agreedCode) store.received.agree(code);
  const unseen = cells.filter((cell) => cell.code !== "" && !isOwn(store, cell) && !store.received.isAgreed(cell.code));
  const distinct = [...new Map(unseen.map((cell) => [cell.code, cell])).values()].map(({ cellId, language, code }) => ({
    cellId,
    language,
    code,
  }));
  if (distinct.length === 0) return;
  if (await reviewer.ask?.({ cells: distinct, installs: buildEnv }, signal)) {
    return store.write(() => distinct.forEach(({ code }) => store.received.agree(code)));
  }
  throw new AssayError(
    "usage.unapproved-record",
    `Nothing ran: the code of ${counted(distinct.length, "cell")} came with a record, and you have not agreed to run it.`,
    {
      remedy:
        "Run this in a terminal or the editor, which show you the code. Or pass --approval sandbox or --approval auto, " +
        "or give the SDK `approval` or an `approve` callback.",
    },
  );
}

/** That a refresh has repeated a stranger's cell, with approval waived, does not make it the user's. */
function isOwn({ cells, received }: Store, { cellId, code }: Review["cells"][number]): boolean {
  const cell = cells.get(cellId);
  return cell?.code === code && !received.hasCell(cellId) && !received.hasCell(cell.repeats ?? cellId);
}
