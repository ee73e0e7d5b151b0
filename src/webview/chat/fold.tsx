import type { VNode } from "preact";
import { counted } from "../../base/text";
import { Icon } from "../shared/controls";

interface Props {
  open: boolean;
  lines: number;
  of: "code" | "output";
  onChange: (open: boolean) => void;
}

export function Fold({ open, lines, of, onChange }: Props): VNode {
  return (
    <button type="button" class="fold row muted small" aria-expanded={open} onClick={() => onChange(!open)}>
      <Icon name={open ? "chevron-up" : "chevron-down"} />
      {open ? `Show less ${of}` : `Show all ${counted(lines, "line")} of ${of}`}
    </button>
  );
}
