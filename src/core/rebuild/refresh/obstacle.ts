/** Why a file cannot be rebuilt. It also stops all that rests on that file, and nothing else. */
export class Obstacle extends Error {
  /**
   * @param kind `failed`: a cell ran, and did not work. `consent`: it may run once the user agrees. `unsafe`: to run it
   * could give a wrong result, or lose the user's work.
   */
  constructor(
    readonly kind: "failed" | "consent" | "unsafe",
    message: string,
    readonly cellId?: string,
  ) {
    super(message);
  }
}

/** Resolves to the obstacle that the work met. Any other fault is passed on. */
export async function obstacleTo(work: Promise<unknown>): Promise<Obstacle | undefined> {
  try {
    await work;
    return undefined;
  } catch (error) {
    if (error instanceof Obstacle) return error;
    throw error;
  }
}
