// The states of the versions that the page shows. The editor is told which those are, and keeps them fresh.
import { useLayoutEffect, useState } from "preact/hooks";
import type { Target } from "../../../protocol/artifact";
import type { Mark } from "../../../protocol/artifact-state";
import { post } from "../editor";

/** Scrolling brings many chips into sight, one after the other. */
const BATCH_MS = 50;

const watchers = new Map<(mark: Mark | undefined) => void, Target>();
let batch: ReturnType<typeof setTimeout> | undefined;

const keyOf = ({ path, version }: Target): string => `${version} ${path}`;

/** Undefined until the editor has said. */
export function useMark({ path, version }: Target): Mark | undefined {
  const [mark, setMark] = useState<Mark>();
  useLayoutEffect(() => {
    setMark(undefined);
    watchers.set(setMark, { path, version });
    announce();
    return () => {
      watchers.delete(setMark);
      announce();
    };
  }, [path, version]);
  return mark;
}

export function showMarks(marks: (Target & Mark)[]): void {
  const byKey = new Map(marks.map((mark) => [keyOf(mark), mark]));
  for (const [setMark, target] of watchers) setMark(byKey.get(keyOf(target)));
}

function announce(): void {
  batch ??= setTimeout(() => {
    batch = undefined;
    post({ type: "watch-artifacts", targets: [...watchers.values()] });
  }, BATCH_MS);
}
