// Which results and live variables rest on data that has since changed, in words for the model.
import { messageOf } from "../../base/errors";
import type { Log } from "../../base/log";
import { bulleted, listed } from "../../base/text";
import { abortable } from "../../base/waiting";
import { describeReason } from "../../protocol/artifact-state";
import { LANGUAGE_NAMES } from "../../protocol/environment";
import type { KernelSlot } from "../execution/kernel-slot";
import type { Archive } from "../provenance/archive/archive";
import { MAX_LISTED_ARTIFACTS } from "../provenance/archive/limits";
import { listArtifacts } from "../provenance/records";
import { staleVariables } from "../provenance/stale-variables";
import { listVariables } from "../variables/inspection";

const LINES = 8;
const NAMES_PER_LINE = 10;
/** A check that is slower than this is not made at every step, so that it takes a twentieth of a run at most. */
const SLOW = { ms: 250, pause: 20 };
/** An edited module is reloaded before the next cell. */
const RELOADED = /^(module|function|type)$/;

interface Sources {
  archive: Archive;
  slots: KernelSlot[];
  /** A child is told only of its own variables. */
  withResults: boolean;
  log: Log;
}

/** For one run. */
export class Outdated {
  #last = { text: "", holdsUntilMs: 0 };

  constructor(private readonly sources: Sources) {}

  /** Empty when nothing is. Null while a cell that the user typed is running, since its kernel cannot answer. */
  async describe(signal: AbortSignal): Promise<string | null> {
    if (this.sources.slots.some((slot) => slot.kernel && !slot.idle)) return null;
    const startedMs = performance.now();
    if (startedMs < this.#last.holdsUntilMs) return this.#last.text;
    const text = await abortable(this.#check(signal), signal).catch((error: unknown) => {
      signal.throwIfAborted();
      this.sources.log.warn(`The model was not told what is stale. ${messageOf(error)}`);
      return "Unknown: Assay could not check.";
    });
    const tookMs = performance.now() - startedMs;
    this.#last = { text, holdsUntilMs: tookMs > SLOW.ms ? startedMs + tookMs * SLOW.pause : 0 };
    return text;
  }

  async #check(signal: AbortSignal): Promise<string> {
    const { archive, slots, withResults } = this.sources;
    const lines = [];
    for (const slot of slots) lines.push(...(await variableLines(archive, slot, signal)));
    if (withResults) lines.push(...(await resultLines(archive)));
    return bulleted(lines.length > LINES ? [...lines.slice(0, LINES), "There are more: see host.stale()."] : lines);
  }
}

async function variableLines(archive: Archive, slot: KernelSlot, signal: AbortSignal): Promise<string[]> {
  const { kernel } = slot;
  const stale = kernel && (await staleVariables(archive, kernel.generation));
  if (!kernel || !stale?.size) return [];
  const { variables } = await listVariables(kernel, signal);
  const alive = variables.flatMap(({ name, type }) => {
    const reason = stale.get(name);
    if (!reason || (RELOADED.test(type) && reason.paths[0]?.endsWith(".py"))) return [];
    return { name, cause: describeReason(reason) };
  });
  return byCause(alive, `${LANGUAGE_NAMES[kernel.generation.language]} variables`);
}

async function resultLines(archive: Archive): Promise<string[]> {
  const files = await listArtifacts(archive, { kind: "file", limit: MAX_LISTED_ARTIFACTS });
  const stale = files.flatMap(({ path, state, reasons: [reason] }) => {
    if (state !== "stale" || !reason) return [];
    return {
      name: path,
      cause: describeReason({ ...reason, paths: reason.paths.slice(0, 1), omitted: 0, detail: undefined }),
    };
  });
  return byCause(stale, "Files");
}

function byCause(items: { name: string; cause: string }[], what: string): string[] {
  return [...Map.groupBy(items, ({ cause }) => cause)].map(
    ([cause, same]) =>
      `${what} ${listed(
        same.map(({ name }) => name),
        NAMES_PER_LINE,
      )}: ${cause}`,
  );
}
