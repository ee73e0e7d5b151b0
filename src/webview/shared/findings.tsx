import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { counted } from "../../base/text";
import { FINDING_LABELS, type RecordedFinding } from "../../protocol/finding";
import { Button, Icon, IconButton } from "./controls";

interface Props {
  findings: RecordedFinding[];
  /** Those for which there is no room. */
  named?: RecordedFinding[];
  /** Where it was found. */
  placeOf: (finding: RecordedFinding) => ComponentChildren;
  onDismiss: (id: string, dismissed: boolean) => void;
}

/** Those that are dismissed, or only named, wait behind a link. */
export function FindingList({ findings, named = [], placeOf, onDismiss }: Props): VNode {
  const [all, setAll] = useState(false);
  const dismissed = findings.filter((finding) => finding.dismissed);
  const folded = [...named, ...dismissed];
  const shown = [...findings.filter((finding) => !folded.includes(finding)), ...(all ? folded : [])];
  const counts = [
    named.length > 0 && counted(named.length, "more finding"),
    dismissed.length > 0 && counted(dismissed.length, "dismissed finding"),
  ];
  const names = named.map(({ kind, line }) => `${FINDING_LABELS[kind]}, line ${line}`);
  return (
    <div class="findings">
      <ul class="plain-list" aria-label="Findings">
        {shown.map((finding) => (
          <li key={finding.id} class={finding.dismissed ? "finding dismissed" : "finding"}>
            <Icon name="search" tone={finding.dismissed ? "muted" : "caution"} />
            <div class="grow">
              <div>
                <strong>{FINDING_LABELS[finding.kind]}</strong> <span class="place muted">{placeOf(finding)}</span>
              </div>
              <FindingText text={finding.message} />
            </div>
            {finding.dismissed ? (
              <IconButton icon="discard" label="Restore finding" onClick={() => onDismiss(finding.id, false)} />
            ) : (
              <IconButton icon="close" label="Dismiss finding" onClick={() => onDismiss(finding.id, true)} />
            )}
          </li>
        ))}
      </ul>
      {folded.length > 0 && (
        <div class="folded small">
          <Button kind="link" onClick={() => setAll(!all)}>
            {all ? "Hide" : "Show"} {counts.filter(Boolean).join(" and ")}
          </Button>
          {!all && <span class="muted">{[...new Set(names)].join(" · ")}</span>}
        </div>
      )}
    </div>
  );
}

/** A name between backticks is set as code. */
export function FindingText({ text }: { text: string }): VNode {
  return <span>{text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <code>{part}</code> : part))}</span>;
}
