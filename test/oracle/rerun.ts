// The truth: what the cells give under plain Python and R, in a copy of today's workspace. Assay has no part in it.
import { rmSync } from "node:fs";
import { Interpreter } from "./interpreter";
import { writtenBy, type Step } from "./session";
import type { Bytes, World } from "./world";

export interface Variant {
  /** Files that the cells rebuild as usual, but that every reader finds as they are today. */
  held?: string[];
  /** Whether the user's edits of results are made again, each at its point. Later cells took them as data. */
  edits?: boolean;
}

/**
 * The bytes that the steps give to each file that they write. They start from the user's files as those are today.
 * An action that now fails does not stop the rest of its cell, since a mark is about the statements behind one file.
 */
export async function rerun(today: World, steps: Step[], { held = [], edits = true }: Variant = {}) {
  const copy = today.copy();
  const built = new Map(today.originals);
  const made = new Map<string, Bytes>();
  const show = (path: string) => copy.write(path, held.includes(path) ? today.read(path) : built.get(path)!);
  for (const path of built.keys()) show(path);

  const interpreters = new Map<string, Interpreter>();
  try {
    for (const step of steps) {
      if (step.type === "cell") {
        const interpreter =
          interpreters.get(step.session) ?? (await Interpreter.start(step.language, today.runtime, copy));
        interpreters.set(step.session, interpreter);
        const draws = [...today.draws.get(step)!];
        for (const { writes, ...action } of step.actions) {
          // Chance is no change in the workspace, so each draw falls as it did the first time.
          const code = action.code.replace(/(?<=^drawn (=|<-) ).*/gm, () => draws.shift()!);
          if (writes && held.includes(writes)) {
            await interpreter.flush();
            copy.write(writes, built.get(writes)!);
            interpreter.queue(code);
            await interpreter.flush();
            built.set(writes, copy.read(writes));
            show(writes);
          } else interpreter.queue(code);
        }
        await interpreter.endCell();
        for (const path of writtenBy(step)) {
          if (!held.includes(path)) built.set(path, copy.read(path));
          copy.addVersion(path, built.get(path)!);
          made.set(path, built.get(path)!);
        }
      } else if (step.type === "restart" && !step.restore) {
        await interpreters.get(step.session)?.end();
        interpreters.delete(step.session);
      } else if (step.type === "change" && step.how === "put back") {
        // The user has chosen an earlier cell's work over a later one's, and that choice stands.
        built.set(step.path, copy.versions.get(step.path)![step.version]!);
        made.set(step.path, built.get(step.path)!);
        show(step.path);
      } else if (step.type === "change" && edits && today.edits.has(step)) {
        built.set(step.path, today.edits.get(step)!);
        show(step.path);
      }
    }
    return made;
  } finally {
    await Promise.all([...interpreters.values()].map((interpreter) => interpreter.end()));
    rmSync(copy.folder, { recursive: true });
  }
}
