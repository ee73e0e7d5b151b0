import { z } from "zod";
import { abortable } from "../../base/waiting";
import {
  completionsSchema,
  hoverSchema,
  signatureSchema,
  type Completions,
  type CursorText,
  type Hover,
  type Signature,
} from "../../protocol/completion";
import type { Kernel } from "../kernels/kernel";
import { parseResult } from "./results";

const COMPLETION_ITEMS = 1000;
const CONTEXT_CHARACTERS = 20_000;
const ANSWER_TIMEOUT_MS = 2000;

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
    return await abortable(parseResult(schema.nullable(), request), wanted);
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
