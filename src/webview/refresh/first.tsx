import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import { Button } from "../shared/controls";

const GROWTH = 8;

/** The first items of a list, and the link that shows more of them. */
export function useFirst<Item>(items: Item[], count: number, noun: string): [Item[], VNode | false] {
  const [times, setTimes] = useState(1);
  const limit = count * times;
  return [
    items.slice(0, limit),
    items.length > limit && (
      <Button kind="link" onClick={() => setTimes(times * GROWTH)}>
        {counted(items.length - limit, noun)}
      </Button>
    ),
  ];
}
