import type { JSX } from "preact";
import { counted } from "../../base/text";
import type { TableWindow } from "../../protocol/table";
import { Icon } from "../shared/controls";
import { describeFilter, type NamedFilter } from "./arrangement";

interface Props {
  table: TableWindow | undefined;
  sorted: boolean;
  filters: NamedFilter[];
  waiting: boolean;
  panelOpen: boolean;
  onClearSort: () => void;
  onFilters: (filters: NamedFilter[]) => void;
  /** Counted from 0. */
  onGoTo: (row: number) => void;
  onPanel: (open: boolean) => void;
}

export function Toolbar(props: Props): JSX.Element {
  const { table, filters, panelOpen } = props;
  const goTo = ({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const digits = currentTarget.value.replace(/[\s,_]/g, "");
    if (key !== "Enter" || !/^\d+$/.test(digits)) return;
    props.onGoTo(Number(digits));
    document.querySelector<HTMLElement>(".grid")?.focus();
  };
  return (
    <div class="toolbar">
      <span class="extent" role="status">
        {table && describeExtent(table)}
      </span>
      {filters.map((filter, index) => (
        <Chip
          key={index}
          text={describeFilter(filter)}
          action={`Remove the filter ${describeFilter(filter)}`}
          onRemove={() => props.onFilters(filters.filter((other) => other !== filter))}
        />
      ))}
      {props.sorted && <Chip text="sorting" action="Remove the sorting" onRemove={props.onClearSort} />}
      {props.waiting && <span class="waiting">Waiting for the kernel…</span>}
      <span class="tools">
        <input
          type="text"
          inputMode="numeric"
          placeholder="Go to row"
          aria-label="Go to row, counted from 0"
          onKeyDown={goTo}
        />
        <button
          class="icon-button"
          title="Column summary and filter"
          aria-label="Column summary and filter"
          aria-pressed={panelOpen}
          onClick={() => props.onPanel(!panelOpen)}
        >
          <Icon name="filter" />
        </button>
      </span>
    </div>
  );
}

function Chip({ text, action, onRemove }: { text: string; action: string; onRemove: () => void }): JSX.Element {
  return (
    <button class="chip" title={action} aria-label={action} onClick={onRemove}>
      <span>{text}</span>
      <Icon name="close" />
    </button>
  );
}

function describeExtent({ matchingRows, totalRows, totalColumns }: TableWindow): string {
  const matching = matchingRows === totalRows ? "" : `${matchingRows.toLocaleString("en")} of `;
  return `${matching}${counted(totalRows, "row")} × ${counted(totalColumns, "column")}`;
}
