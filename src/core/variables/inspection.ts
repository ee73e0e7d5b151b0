import { z } from "zod";
import type { ValuePath, Variable, VariableListing, VariablePage } from "../../protocol/variables";
import type { Kernel } from "../kernels/kernel";
import { parseResult } from "./results";

const LISTED_VARIABLES = 2000;
const CONTENTS_PER_PAGE = 100;

export const variableSchema: z.ZodType<Variable> = z.object({
  name: z.string(),
  type: z.string(),
  shape: z.array(z.number()).nullable(),
  bytes: z.number().nullable(),
  preview: z.string(),
  children: z.number(),
  tabular: z.boolean(),
});
const pageSchema = z.object({ variables: z.array(variableSchema), total: z.number() });
const listingSchema = pageSchema.extend({ memoryBytes: z.number().nullable() });

/** By name. Waits for a running cell. */
export function listVariables(kernel: Kernel, signal?: AbortSignal): Promise<VariableListing> {
  return parseResult(listingSchema, kernel.request("inspection.variables", { limit: LISTED_VARIABLES }, signal));
}

/** One page of what is inside a value, from position `start`. */
export function listContents(kernel: Kernel, path: ValuePath, start = 0, signal?: AbortSignal): Promise<VariablePage> {
  return parseResult(
    pageSchema,
    kernel.request("inspection.children", { path, start, count: CONTENTS_PER_PAGE }, signal),
  );
}
