// What the data viewer and the editor say to each other.
import { z } from "zod";
import {
  arrangedQuerySchema,
  summaryQuerySchema,
  type ArrangedQuery,
  type ArrangedWindow,
  type ColumnSummary,
  type SummaryQuery,
} from "./table";

/** What the page can ask the kernel. It has one question of each kind open at most. */
export interface Questions {
  window: { query: ArrangedQuery; result: ArrangedWindow };
  summary: { query: SummaryQuery; result: ColumnSummary };
}

export const fromTablePageSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("window"), id: z.int(), query: arrangedQuerySchema }),
  z.object({ type: z.literal("summary"), id: z.int(), query: summaryQuerySchema }),
  z.object({ type: z.literal("copy"), text: z.string() }),
]);

export type FromTablePage = z.infer<typeof fromTablePageSchema>;

export type ToTablePage =
  | { type: "answer"; id: number; result: ArrangedWindow | ColumnSummary }
  | { type: "failure"; id: number; message: string }
  /** A cell has ended or the kernel was replaced: the value may be different. */
  | { type: "changed" };
