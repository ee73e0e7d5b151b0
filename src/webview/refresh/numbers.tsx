import type { VNode } from "preact";
import { TURN_LABELS, type ChangedNumber } from "../../protocol/refresh";
import { Section } from "../provenance/section";
import { Icon, IconButton } from "../shared/controls";
import { post } from "./editor";
import { useFirst } from "./first";

/** Few, so that the figures are in sight too. Those that may turn a conclusion are never left out. */
const PLAIN_NUMBERS = 6;

export function Numbers({ numbers }: { numbers: ChangedNumber[] }): VNode {
  const [shown, more] = useFirst(numbers, numbers.filter(({ turn }) => turn).length + PLAIN_NUMBERS, "more number");
  return (
    <Section title="Numbers">
      <div class="card numbers">
        <table>
          <thead>
            <tr>
              <th scope="col">What</th>
              <th scope="col" class="value">
                Before
              </th>
              <th scope="col" class="value">
                After
              </th>
              <th scope="col" colSpan={2}>
                <span class="sr-only">Notes</span>
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.map(({ label, printed, turn, cellId }) => (
              <tr class={turn ? "turn" : undefined}>
                <th scope="row">{label || <span class="muted">No label</span>}</th>
                <td class="value muted">{printed.before}</td>
                <td class="value">{printed.after}</td>
                <td class="note">
                  {turn && (
                    <span class="row">
                      <Icon name="warning" tone="caution" />
                      {TURN_LABELS[turn]}
                    </span>
                  )}
                </td>
                <td class="action">
                  <IconButton
                    icon="code"
                    label={`Show the cell that printed ${label || printed.after}`}
                    onClick={() => post({ type: "reveal-cell", cellId })}
                  />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {more}
    </Section>
  );
}
