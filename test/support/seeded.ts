export const SEED = Number(process.env.ASSAY_SEED ?? 1);

/** Settings for a property test. `npm run stress` raises the number of runs, and may change the seed. */
export function seeded(numRuns: number) {
  return { seed: SEED, numRuns: numRuns * Number(process.env.ASSAY_FUZZ_SCALE ?? 1) };
}
