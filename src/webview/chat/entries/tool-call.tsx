import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Entry } from "../../../protocol/conversation";
import { Code } from "../../shared/code";
import { Button, Icon } from "../../shared/controls";
import { post } from "../editor";

type ToolEntry = Extract<Entry, { type: "tool" }>;

const STATES = {
  waiting: { icon: "question", tone: "caution", label: "Waiting" },
  running: { icon: "loading", tone: "muted", label: "Running" },
  ok: { icon: "check", tone: "muted", label: "Done" },
  error: { icon: "error", tone: "bad", label: "Failed" },
  denied: { icon: "circle-slash", tone: "muted", label: "Denied" },
} as const;

const VERBS = new Map([
  ["read_file", "Read"],
  ["list_dir", "List"],
  ["grep", "Search"],
  ["write_file", "Write"],
  ["edit_file", "Edit"],
  ["web_fetch", "Fetch"],
]);

export function ToolCall({ entry }: { entry: ToolEntry }): VNode {
  const { name, status, detail, outsideFolder } = entry;
  const [open, setOpen] = useState(false);
  const { icon, tone, label } = STATES[status];
  return (
    <article class="tool small" aria-label={`Tool ${name}`} data-status={status}>
      <button type="button" class="row muted" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={icon} tone={tone} />
        <span class="sr-only">{label}:</span>
        <span class="truncate">{describeTool(entry)}</span>
      </button>
      {(open || status === "error") && detail && <p class="muted">{detail}</p>}
      {open && (
        <div class="card">
          <Code code={JSON.stringify(entry.arguments ?? {}, null, 2)} language="json" wrap />
        </div>
      )}
      {outsideFolder !== undefined && (
        <Button title={outsideFolder} onClick={() => post({ type: "add-data-folder", folder: outsideFolder })}>
          Add as a data folder
        </Button>
      )}
    </article>
  );
}

/** "Read data.csv: 48 kB", or before there is a result, "Read data.csv". */
export function describeTool({ name, status, detail, arguments: given }: ToolEntry): string {
  const { pattern, path, url } = (given ?? {}) as Record<string, unknown>;
  const subject = [pattern, path, url].find((value) => typeof value === "string");
  const verb = VERBS.get(name);
  if (!verb) return name;
  return `${verb} ${name !== "grep" && status === "ok" && detail ? detail : (subject ?? "")}`.trim();
}
