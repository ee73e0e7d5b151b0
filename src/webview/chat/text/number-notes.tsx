import type { VNode } from "preact";
import { counted } from "../../../base/text";
import { explainNumber } from "../../../protocol/number";
import { placed, type AnswerNumbers } from "./numbers";

interface Props {
  text: string;
  numbers: AnswerNumbers;
  /** For a page that may be printed. */
  open?: boolean;
}

/** Says in words what the marks say, for those who cannot hover. An answer whose numbers are all computed has none. */
export function NumberNotes({ text, numbers, open }: Props): VNode | null {
  const all = placed(text, numbers);
  const others = all.filter(({ status }) => status !== "computed");
  if (others.length === 0) return null;
  const counts = [...Map.groupBy(others, ({ status }) => status)].map(([status, { length }]) => `${length} ${status}`);
  return (
    <details class="number-notes muted" open={open}>
      <summary>
        {all.length - others.length} of {counted(all.length, "number")} computed; {counts.join(", ")}
      </summary>
      <ul>
        {others.map((number) => (
          <li>
            <span class={number.status}>{number.text}</span> is {number.status}. {explainNumber(number)}
          </li>
        ))}
      </ul>
    </details>
  );
}
