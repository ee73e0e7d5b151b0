import { counted, listed } from "../../base/text";
import { LANGUAGE_NAMES, type Language } from "../../protocol/environment";
import type { EndedReason, Generation } from "../../protocol/generation";
import type { RestoreResult } from "../../protocol/variables";
import type { Execution } from "../kernels/kernel";
import type { CellTable } from "../store/tables/cells";
import type { KernelTarget } from "./launch";

const ENDINGS: Record<EndedReason, string> = {
  closed: "was shut down",
  restarted: "was restarted",
  switched: "was replaced",
  crashed: "crashed",
  abandoned: "ended with the program that ran it",
};

export function describeLoss({ language, endedReason, endedDetail }: Generation, restorable: boolean): string {
  const ending = endedReason ? ENDINGS[endedReason] : "belongs to another window or program";
  const cause = endedDetail ? ` (${endedDetail})` : "";
  const saved = restorable ? " If they are slow to make again, the user can restore a checkpoint instead." : "";
  return `The ${LANGUAGE_NAMES[language]} kernel of the earlier cells ${ending}${cause}. Its variables and imports are gone; files are kept.${saved}`;
}

export function describeSwitch(from: KernelTarget, to: KernelTarget): string {
  const place = to.sandbox === from.sandbox ? "" : to.sandbox ? ", inside the sandbox" : ", outside the sandbox";
  const language = LANGUAGE_NAMES[to.environment.language];
  return `${language} cells now run on ${to.environment.name}${place}, in a new kernel. The variables and imports of earlier cells are gone; files are kept.`;
}

export function describeStay({ environment: { language, name } }: KernelTarget): string {
  return `The switch was taken back. ${LANGUAGE_NAMES[language]} cells stay on ${name}, and their variables are kept.`;
}

export function describeRestore(language: Language, result: RestoreResult, cells: CellTable): string {
  const { restored, missing, laterCellIds } = result;
  const firstLine = (cellId: string): string =>
    cells.get(cellId)?.code.trim().split("\n", 1)[0]?.slice(0, 60) ?? cellId;
  const named = (cellIds: string[]): string => listed(cellIds.map((cellId) => `"${firstLine(cellId)}"`));
  const lines = [
    `The ${LANGUAGE_NAMES[language]} kernel was restored from its checkpoint. No cell was run again.`,
    restored.length > 0 ? `These variables exist: ${restored.join(", ")}.` : "No variable exists.",
    ...missing.map(({ name, reason, cellIds }) => {
      const rebuilding = cellIds.length > 0 ? ` To rebuild it, run the cells that begin ${named(cellIds)}.` : "";
      return `Not restored: ${name}. ${reason}${rebuilding}`;
    }),
  ];
  if (laterCellIds.length > 0) lines.push(`It lacks the effects of the later cells that begin ${named(laterCellIds)}.`);
  return lines.join("\n");
}

/** What a cell that did not succeed has left behind, so that the model resumes and does not start again. */
export function describeProgress({ status, progress }: Execution, finishedCalls: number): string[] {
  if (status === "ok") return [];
  const calls = `${counted(finishedCalls, "sub-call")} finished`;
  if (status === "crashed") {
    return [
      "The kernel died and its state is lost: all of its variables and imports are gone; files are kept. The next cell starts a new one.",
      ...(finishedCalls > 0 ? [`${calls}; identical requests will get the stored answers at no cost.`] : []),
    ];
  }
  const assigned = (progress?.assigned ?? []).map(
    ({ name, type, length }) => `${name} (${type}${length === null ? "" : `, length ${length}`})`,
  );
  const where = progress?.line ? ` at line ${progress.line}` : "";
  return [
    `The cell ${status === "error" ? "failed" : "was interrupted"}${where}. Variables are kept, with all that it did before then.`,
    ...(assigned.length > 0 ? [`It set: ${listed(assigned)}.`] : []),
    ...(finishedCalls > 0 ? [`${calls}.`] : []),
    ...(assigned.length > 0 || finishedCalls > 0 ? ["Resume from there rather than repeat the finished work."] : []),
  ];
}
