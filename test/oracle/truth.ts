// Which results are up to date, by running their cells again.
import { rerun, type Variant } from "./rerun";
import type { Step } from "./session";
import { same, type World } from "./world";

export class Truth {
  /** Running the cells again gives the bytes that are on disk. Nothing else may be `identical`. */
  rebuilt: string[] = [];
  /** So does running them on the intermediate files as the user has left those. Nothing else may be `current`. */
  upToDate: string[] = [];
  readonly #outcomes = new Map<string, string[]>();

  private constructor(
    private readonly world: World,
    private readonly steps: Step[],
  ) {}

  static async of(world: World, steps: Step[]) {
    const truth = new Truth(world, steps);
    truth.rebuilt = await truth.#unchangedIn({ held: [] });
    const withEdits = await truth.#unchangedIn({ held: world.editedByHand() });
    truth.upToDate = truth.rebuilt.filter((path) => withEdits.includes(path));
    return truth;
  }

  get changed() {
    return [...this.world.versions.keys()].filter((path) => !this.rebuilt.includes(path));
  }

  /** It would change by reading what a later cell wrote, or without an edit of the user's. Any mark can be defended. */
  async isDisputable(path: string) {
    const { versions, originals, edits } = this.world;
    // An edit by hand can happen to give what the cells now would.
    if (!versions.get(path)!.some((bytes) => same(bytes, this.world.read(path)))) return true;
    const results = [...versions.keys()];
    const rewritten = results.filter((result) => versions.get(result)!.length > 1 || originals.get(result));
    const variants: Variant[] = [{ held: results }, ...rewritten.map((result) => ({ held: [result] }))];
    const listed = results.filter((result) => result.startsWith("parts/"));
    if (listed.length > 0) variants.push({ held: listed });
    if (edits.size > 0) variants.push({ edits: false });
    for (const variant of variants) if (!(await this.#unchangedIn(variant)).includes(path)) return true;
    return false;
  }

  async beyondDispute() {
    const paths = [];
    for (const path of this.upToDate) if (!(await this.isDisputable(path))) paths.push(path);
    return paths;
  }

  async #unchangedIn(variant: Variant) {
    const key = JSON.stringify(variant);
    if (!this.#outcomes.has(key)) {
      const made = [...(await rerun(this.world, this.steps, variant))];
      const unchanged = made.filter(([path, bytes]) => bytes !== null && same(bytes, this.world.read(path)));
      this.#outcomes.set(
        key,
        unchanged.map(([path]) => path),
      );
    }
    return this.#outcomes.get(key)!;
  }
}
