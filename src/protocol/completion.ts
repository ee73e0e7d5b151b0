import { z } from "zod";

/** The code on either side of the cursor. */
export interface CursorText {
  before: string;
  after: string;
}

export const completionsSchema = z.object({
  /** The text before the cursor that an item replaces. */
  prefix: z.string(),
  items: z.array(
    z.object({
      label: z.string(),
      kind: z.enum([
        ...["variable", "function", "class", "module", "field"],
        ...["property", "column", "key", "parameter", "keyword"],
      ] as const),
      detail: z.string(),
    }),
  ),
});
export const hoverSchema = z.object({ title: z.string(), text: z.string() });
export const signatureSchema = z.object({
  name: z.string(),
  parameters: z.array(z.string()),
  /** The position of the parameter at the cursor. */
  active: z.int().nonnegative().nullable(),
  documentation: z.string(),
});

export type Completions = z.infer<typeof completionsSchema>;
export type Hover = z.infer<typeof hoverSchema>;
export type Signature = z.infer<typeof signatureSchema>;
