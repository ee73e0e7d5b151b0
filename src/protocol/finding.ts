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
