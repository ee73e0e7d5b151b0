// How the Explorer and the trees draw an artifact's state.
import * as vscode from "vscode";
import type { ArtifactSummary, Target } from "../../protocol/artifact";
import {
  describeReason,
  describeState,
  STATE_ICONS,
  STATE_LABELS,
  type ArtifactState,
  type Mark,
  type Reason,
} from "../../protocol/artifact-state";
import type { EditorContext } from "../context";
import { icon, lines } from "./tree";

export const CAUTION = "list.warningForeground";

const BADGES: Record<ArtifactState, string> = { current: "◆", stale: "◇", edited: "✎", missing: "∅", unknown: "?" };
const COLOURS: Partial<Record<ArtifactState, string>> = { stale: CAUTION, edited: CAUTION, missing: CAUTION };

export function badgeOf(mark: Mark): vscode.FileDecoration {
  const colour = COLOURS[mark.state];
  const tooltip = describeState(mark);
  return new vscode.FileDecoration(BADGES[mark.state], tooltip, colour ? new vscode.ThemeColor(colour) : undefined);
}

export function stateIcon({ state }: Mark): vscode.ThemeIcon {
  return icon(STATE_ICONS[state], COLOURS[state]);
}

/** For a tooltip: the state, and a line for each reason. */
export function explainState({ state, reasons }: Mark): string {
  return lines(STATE_LABELS[state], ...reasons.map(describeReason));
}

/** The summary of each of these versions, or null where it is no longer on record. */
export async function summariesOf({ client }: EditorContext, targets: Target[]): Promise<(ArtifactSummary | null)[]> {
  const onDisk = await client.request("artifact/status", { paths: targets.map(({ path }) => path) });
  return Promise.all(
    targets.map(async ({ path, version }, index) => {
      const now = onDisk[index];
      if (now?.version === version) return now;
      const then = await client.request("artifact/record", { path, version });
      return then?.state === "stale" && now ? { ...then, ...markBeside(then, now) } : then;
    }),
  );
}

/** A refresh adds a version even where the bytes stay the same. And a figure has no file to show that it was replaced. */
function markBeside(then: ArtifactSummary, now: ArtifactSummary): Mark {
  if (now.sha256 === then.sha256) return { state: now.state, reasons: now.reasons };
  const replaced: Reason = { kind: "modified", paths: [now.path], detail: `The figure is now version ${now.version}.` };
  return { state: then.state, reasons: then.kind === "figure" ? [replaced, ...then.reasons] : then.reasons };
}
