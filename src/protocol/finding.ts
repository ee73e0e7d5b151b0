/** The gravest first. */
export const FINDING_KINDS = [
  "join-multiplied",
  "misread",
  "sentinel",
  "values-coerced",
  "join-unmatched",
  "rows-dropped",
] as const;
export type FindingKind = (typeof FINDING_KINDS)[number];

/** Something that Assay noticed about the data in a cell. */
export interface Finding {
  kind: FindingKind;
  /** Of the cell, from 1. */
  line: number;
  /** One sentence, with counts. */
  message: string;
}

export interface RecordedFinding extends Finding {
  /** The same wherever the same sentence is found. Dismissing goes by it. */
  id: string;
  cellId: string;
  dismissed: boolean;
}

export const FINDING_LABELS: Record<FindingKind, string> = {
  "join-multiplied": "Join multiplied rows",
  "join-unmatched": "Keys without a match",
  "rows-dropped": "Rows dropped",
  "values-coerced": "Values became missing",
  misread: "Possibly misread",
  sentinel: "Missing-value code",
};

const SPELLED_OUT = 3;
const OPENING_WORDS = 9;

/** Those that are not dismissed, without what only the store knows. */
export function openFindings(findings: (Finding & { dismissed?: boolean })[]): Finding[] {
  return findings.flatMap(({ kind, line, message, dismissed }) => (dismissed === true ? [] : { kind, line, message }));
}

/**
 * Three of a cell's findings are spelled out, and the rest only named. The first of each kind goes before the second of
 * any, and a graver kind before a lighter one. Both lists keep the cell's order.
 */
export function splitFindings<Item extends Finding>(findings: Item[]): { spelled: Item[]; named: Item[] } {
  const byKind = FINDING_KINDS.map((kind) => findings.filter((finding) => finding.kind === kind));
  const ranked = findings.flatMap((_, turn) => byKind.flatMap((ofKind) => ofKind.slice(turn, turn + 1)));
  const first = ranked.slice(0, SPELLED_OUT);
  return {
    spelled: findings.filter((finding) => first.includes(finding)),
    named: findings.filter((finding) => !first.includes(finding)),
  };
}

/** The first words of its sentence, which say what it is about. */
export function openingOf({ message }: Finding): string {
  const words = message.split(" ");
  return words.length > OPENING_WORDS ? `${words.slice(0, OPENING_WORDS).join(" ")}…` : message;
}

/** A cell's findings as lines, for a model or a terminal. */
export function describeFindings(findings: Finding[]): string[] {
  const { spelled, named } = splitFindings(findings);
  const lines = spelled.map(({ kind, line, message }) => `[Finding: ${kind}, line ${line}] ${message}`);
  const names = named.map((one) => `${one.kind}, line ${one.line} (${openingOf(one)})`);
  const more = names.length > SPELLED_OUT ? `; and ${names.length - SPELLED_OUT} more` : "";
  return names.length === 0 ? lines : [...lines, `[Also found: ${names.slice(0, SPELLED_OUT).join("; ")}${more}]`];
}
