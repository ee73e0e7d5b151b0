import type { VNode } from "preact";
import { STATE_ICONS, STATE_LABELS, type ArtifactState } from "../../protocol/artifact-state";
import { Icon, type Tone } from "./controls";

const TONES: Record<ArtifactState, Tone> = {
  current: "good",
  stale: "caution",
  edited: "caution",
  missing: "caution",
  unknown: "muted",
};

export function StateIcon({ state }: { state: ArtifactState }): VNode {
  return <Icon name={STATE_ICONS[state]} tone={TONES[state]} />;
}

export function StateTag({ state }: { state: ArtifactState }): VNode {
  return (
    <span class="tag">
      <StateIcon state={state} />
      {STATE_LABELS[state]}
    </span>
  );
}
