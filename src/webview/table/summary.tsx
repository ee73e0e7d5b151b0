import type { JSX } from "preact";
import { counted } from "../../base/text";
import type { ColumnSummary } from "../../protocol/table";

export function Summary({ summary, onPick }: { summary: ColumnSummary; onPick: (value: string) => void }): JSX.Element {
  const { count, missing, distinct, statistics, histogram, top } = summary;
  const facts = [
    { name: "rows", value: count.toLocaleString("en") },
    { name: "missing", value: missing.toLocaleString("en") },
    ...(distinct === null ? [] : [{ name: "distinct", value: distinct.toLocaleString("en") }]),
    ...statistics,
  ];
  return (
    <>
      {histogram && <Histogram {...histogram} />}
      <dl class="facts">
        {facts.map(({ name, value }) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd title={value}>{/^-?\d+\.\d{5,}(e.*)?$/.test(value) ? rounded(Number(value)) : value}</dd>
          </div>
        ))}
      </dl>
      {top.length > 0 && (
        <ul class="top" aria-label="Most frequent values">
          {top.map(({ value, count: times }, index) => (
            <li key={index}>
              <button title={`Keep the rows with ${value}`} onClick={() => onPick(value)}>
                <span class="name">{value === "" ? <i>empty</i> : value}</span>{" "}
                <span>{times.toLocaleString("en")}</span>
                <span class="share" style={{ width: `${(100 * times) / (top[0]?.count ?? times)}%` }} />
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Histogram({ low, high, counts }: NonNullable<ColumnSummary["histogram"]>): JSX.Element {
  const tallest = Math.max(...counts);
  const edge = (bin: number): string => rounded(low + ((high - low) * bin) / counts.length);
  return (
    <div class="histogram" role="img" aria-label={`Histogram from ${rounded(low)} to ${rounded(high)}`}>
      <div class="bars">
        {counts.map((count, bin) => (
          <div key={bin} title={`${edge(bin)} to ${edge(bin + 1)}: ${counted(count, "row")}`}>
            {count > 0 && <div style={{ height: `${(100 * count) / tallest}%` }} />}
          </div>
        ))}
      </div>
      <div class="ends">
        <span>{rounded(low)}</span>
        <span>{rounded(high)}</span>
      </div>
    </div>
  );
}

/** Six significant digits, but never fewer than the whole part has. */
function rounded(value: number): string {
  return String(Math.abs(value) >= 1e6 ? Math.round(value) : Number(value.toPrecision(6)));
}
