import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { ColumnHeading, Filter, FilterOperator } from "../../protocol/table";
import { OPERATOR_NAMES, operatorsFor, takesValue, type NamedFilter } from "./arrangement";
import { useAnswer } from "./editor";
import { Summary } from "./summary";

/** Passing over a column with the arrow keys does not set the kernel to work on it. */
const LINGER_MS = 200;

interface Props {
  column: number;
  /** Undefined while the column is outside the window. */
  heading: ColumnHeading | undefined;
  filters: Filter[];
  revision: number;
  onFilter: (filter: NamedFilter) => void;
}

/** The column at the cursor: a form that filters by it, and its summary over the rows that pass the filters. */
export function ColumnPanel({ column, heading: present, filters, revision, onFilter }: Props): JSX.Element | null {
  const known = useRef<{ column: number; heading: ColumnHeading } | null>(null);
  if (present) known.current = { column, heading: present };
  const [settled, setSettled] = useState<number | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(column), LINGER_MS);
    return () => clearTimeout(timer);
  }, [column]);
  const { last, failure, waiting } = useAnswer("summary", settled === column ? { column, filters } : null, revision);

  if (known.current?.column !== column) return <aside class="panel" aria-label="Column" />;
  const { name, type, kind } = known.current.heading;
  const add = (operator: FilterOperator, value: string): void => onFilter({ column, name, operator, value });
  return (
    <aside class="panel" aria-label="Column">
      <h2>{name}</h2>
      <p class="type">{type}</p>
      <FilterForm key={`${column} ${kind}`} name={name} operators={operatorsFor(kind)} onAdd={add} />
      {failure && !waiting && settled === column ? (
        <p class="type">{failure}</p>
      ) : last?.query.column === column ? (
        <Summary summary={last.result} onPick={(value) => add("=", value)} />
      ) : (
        <p class="waiting">Summarizing…</p>
      )}
    </aside>
  );
}

function FilterForm(props: {
  name: string;
  operators: FilterOperator[];
  onAdd: (operator: FilterOperator, value: string) => void;
}): JSX.Element {
  const [operator, setOperator] = useState(props.operators[0] ?? "=");
  const [value, setValue] = useState("");
  const complete = value !== "" || !takesValue(operator);
  const add = (): void => {
    if (!complete) return;
    props.onAdd(operator, value);
    setValue("");
  };
  return (
    <div class="filter" role="group" aria-label={`Filter by ${props.name}`}>
      <select
        aria-label="Condition"
        value={operator}
        onChange={({ currentTarget }) => setOperator(currentTarget.value as FilterOperator)}
      >
        {props.operators.map((choice) => (
          <option key={choice} value={choice}>
            {OPERATOR_NAMES[choice]}
          </option>
        ))}
      </select>
      {takesValue(operator) && (
        <input
          type="text"
          aria-label="Value"
          placeholder="value"
          maxLength={1000}
          value={value}
          onInput={({ currentTarget }) => setValue(currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && !event.isComposing && add()}
        />
      )}
      <button class="button secondary" aria-disabled={!complete} onClick={add}>
        Add Filter
      </button>
    </div>
  );
}
