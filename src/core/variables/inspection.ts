import { z } from "zod";
import type { Kernel } from "../kernels/kernel";
import { answerOf } from "./service";

const LISTED_VARIABLES = 2000;
const CONTENTS_PER_PAGE = 100;

export interface Variable {
  name: string;
  type: string;
  /** The length of each dimension; null for a value that has none. */
  shape: number[] | null;
  /** An estimate, from a sample where the value is large. */
  bytes: number | null;
  preview: string;
  /** How many items, columns or fields it holds. */
  children: number;
  /** Whether the data viewer can show it. */
  tabular: boolean;
}

/** A variable's name, then a position for each step inside it. */
export type ValuePath = [string, ...number[]];

export interface VariablePage {
  variables: Variable[];
  /** Also counts those that are not on this page. */
  total: number;
}

export interface VariableListing extends VariablePage {
  /** The kernel's resident memory; null where the system does not say. */
  memoryBytes: number | null;
}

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
  return answerOf(listingSchema, kernel.request("inspection.variables", { limit: LISTED_VARIABLES }, signal));
}

/** One page of what is inside a value, from position `start`. */
export function listContents(kernel: Kernel, path: ValuePath, start = 0, signal?: AbortSignal): Promise<VariablePage> {
  return answerOf(pageSchema, kernel.request("inspection.children", { path, start, count: CONTENTS_PER_PAGE }, signal));
}
