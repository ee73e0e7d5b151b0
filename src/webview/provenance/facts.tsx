import type { VNode } from "preact";
import { AUTHOR_LABELS, authorOf, type Attribution } from "../../protocol/artifact";
import { notesBeside } from "../../protocol/artifact-state";
import type { Generation } from "../../protocol/generation";
import type { Details } from "../../protocol/provenance-page";
import { Button, Icon, IconButton } from "../shared/controls";
import { LANGUAGE_NAMES } from "../shared/format";
import { post } from "./editor";
import { Fields, Section } from "./section";

const ATTRIBUTIONS: Record<Attribution, string> = {
  observed: "Observed: the kernel saw the cell make it",
  inferred: "Inferred: only this cell could have written it",
  ambiguous: "Ambiguous: something else could have written it",
};

export function Facts({ details }: { details: Details }): VNode {
  const { record, size, sessionTitle, childName, generation } = details;
  const { cellId, createdAt, attribution, sha256 } = record;
  const author = authorOf(record);
  const fields = {
    Recorded: new Date(createdAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }),
    "Written by": author !== "cell" && AUTHOR_LABELS[author],
    Session:
      cellId === null ? (
        sessionTitle
      ) : sessionTitle === null ? (
        "Deleted"
      ) : (
        <Button kind="link" title="Show the cell in its chat" onClick={() => post({ type: "reveal-cell", cellId })}>
          {sessionTitle}
        </Button>
      ),
    Agent: generation && (generation.parentAgentId === null ? "Root agent" : `Child ${childName ?? "agent"}`),
    Kernel: generation && describeKernel(generation),
    Attribution: author === "cell" && ATTRIBUTIONS[attribution],
    Size: size,
    "SHA-256": (
      <span class="hash row">
        <code class="truncate" title={sha256}>
          {sha256}
        </code>
        <IconButton icon="copy" label="Copy SHA-256" onClick={() => post({ type: "copy", text: sha256 })} />
      </span>
    ),
  };
  return (
    <Section title="Origin">
      <Fields fields={fields} />
      {notesBeside(record).map((note) => (
        <p class="remark muted small">
          <Icon name="info" />
          {note}
        </p>
      ))}
    </Section>
  );
}

function describeKernel({ language, ordinal, environment, endedReason, role, origin, requested }: Generation): string {
  const parts = [
    `${LANGUAGE_NAMES[language]} generation ${ordinal} on ${environment.environmentName}`,
    requested.launcher !== undefined && `through ${requested.launcher}`,
    role === "background" && "in the background",
    origin && (origin.kind === "checkpoint" ? "restored from a checkpoint" : "with variables from its parent"),
    endedReason ?? "live",
  ];
  return parts.filter(Boolean).join(", ");
}
