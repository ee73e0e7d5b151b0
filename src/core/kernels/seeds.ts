import { createHash, randomInt } from "node:crypto";

/** For a generation. Python hashes its strings with it, and takes 0 to mean no seed. */
export function newSeed(): number {
  return randomInt(1, 2 ** 32);
}

/** It owes nothing to the cells before it, so a replay can leave those out. */
export function seedOfCell(generationSeed: number | null, cellId: string): string {
  return createHash("sha256").update(`${generationSeed} ${cellId}`).digest("hex").slice(0, 16);
}

/** Python reads this as it starts. A seed of the user's own wins. */
export function withHashSeed(variables: Record<string, string>, seed: number): Record<string, string> {
  return /^\d+$/.test(variables.PYTHONHASHSEED ?? "") ? variables : { ...variables, PYTHONHASHSEED: String(seed) };
}
