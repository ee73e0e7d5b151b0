import { z } from "zod";
import type { Kernel } from "../kernels/kernel";
import { abortable } from "../waiting";
import { answerOf } from "./service";

const COMPLETION_ITEMS = 1000;
const CONTEXT_CHARACTERS = 20_000;
const ANSWER_TIMEOUT_MS = 2000;

/** The code on either side of the cursor. */
export interface CursorText {
  before: string;
  after: string;
}

const completionsSchema = z.object({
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
const hoverSchema = z.object({ title: z.string(), text: z.string() });
const signatureSchema = z.object({
  name: z.string(),
  parameters: z.array(z.string()),
  /** The position of the parameter at the cursor. */
  active: z.int().nonnegative().nullable(),
  documentation: z.string(),
});

export type Completions = z.infer<typeof completionsSchema>;
export type Hover = z.infer<typeof hoverSchema>;
export type Signature = z.infer<typeof signatureSchema>;

// Each of these is null where there is nothing to say, and at once when the kernel is busy: typing never waits.

export function completionsAt(kernel: Kernel, text: CursorText, signal?: AbortSignal): Promise<Completions | null> {
  return ask(kernel, "completion.complete", completionsSchema, text, signal);
}

export function hoverAt(kernel: Kernel, text: CursorText, signal?: AbortSignal): Promise<Hover | null> {
  return ask(kernel, "completion.hover", hoverSchema, text, signal);
}

export function signatureAt(kernel: Kernel, text: CursorText, signal?: AbortSignal): Promise<Signature | null> {
  return ask(kernel, "completion.signature", signatureSchema, text, signal);
}

async function ask<T>(
  kernel: Kernel,
  method: string,
  schema: z.ZodType<T>,
  { before, after }: CursorText,
  signal: AbortSignal | undefined,
): Promise<T | null> {
  if (!kernel.alive || kernel.busy) return null;
  const params = { before: tail(before), after: after.slice(0, 200), limit: COMPLETION_ITEMS };
  const deadline = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  const wanted = signal ? AbortSignal.any([signal, deadline]) : deadline;
  // A question that the user has typed past is left to finish: an interrupt would cost more.
  const request = kernel.request(method, params, deadline);
  try {
    return await abortable(answerOf(schema.nullable(), request), wanted);
  } catch (error) {
    if (wanted.aborted) return null;
    throw error;
  }
}

/** Cut at the start of a line where there is one, so that the cut is unlikely to fall inside a string. */
function tail(code: string): string {
  if (code.length <= CONTEXT_CHARACTERS) return code;
  const end = code.slice(-CONTEXT_CHARACTERS);
  return end.slice(end.indexOf("\n") + 1);
}
