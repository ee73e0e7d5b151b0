import * as vscode from "vscode";
import { nameOf } from "../../protocol/artifact";
import { describeState, needsRefresh, type Mark } from "../../protocol/artifact-state";
import type { ArtifactRef, Cell, CellSummary } from "../../protocol/cell";
import type { EditorContext } from "../context";
import { explainState, stateIcon } from "./marks";
import { formatTime, uriOf } from "./naming";
import { icon, lines, type Row } from "./tree";

const LABEL_CHARACTERS = 100;
const TOOLTIP_CHARACTERS = 2000;
/** Lines that say little about what a cell does. */
const PREAMBLE = /^(#|import |from \S+ import |library\()/;

const CELL_ICONS: Record<Cell["status"], [name: string, colour?: string]> = {
  waiting: ["question"],
  starting: ["loading~spin"],
  running: ["loading~spin"],
  ok: ["code"],
  error: ["error", "errorForeground"],
  crashed: ["flame", "errorForeground"],
  interrupted: ["debug-stop"],
  denied: ["circle-slash"],
};

/** A click shows the cell in its chat. */
export function cellRow(cell: Omit<CellSummary, "artifacts">): Row {
  const { cellId, sessionKey, agentId, language, code, status, startedAt } = cell;
  const start = code.slice(0, TOOLTIP_CHARACTERS);
  const written = start.split("\n").flatMap((line) => line.trim() || []);
  const reveal = { command: "assay.revealCell", title: "Show in Chat", arguments: [{ sessionKey, agentId, cellId }] };
  return {
    key: cellId,
    label: (written.find((line) => !PREAMBLE.test(line)) ?? written[0] ?? "Empty cell").slice(0, LABEL_CHARACTERS),
    description: status === "ok" ? formatTime(startedAt) : status,
    tooltip: new vscode.MarkdownString().appendCodeblock(start, language),
    iconPath: icon(...CELL_ICONS[status]),
    command: cell.inSession ? reveal : undefined,
  };
}

/** A click opens the version's provenance page. */
export function artifactRow(context: EditorContext, artifact: ArtifactRef): Row {
  const { path, version, kind, attribution } = artifact;
  const target = { path, version };
  return {
    key: `${path}@${version}`,
    label: nameOf(artifact),
    description: `v${version} · ${attribution}`,
    tooltip: `${kind === "file" ? path : nameOf(artifact)}, version ${version}, ${attribution}`,
    ...(kind === "file" ? fileIcon(context, path) : { iconPath: icon("graph") }),
    contextValue: `assay-${kind}`,
    command: { command: "assay.showProvenance", title: "Show Provenance", arguments: [target] },
    target,
  };
}

/** The same, with the version's state. What is up to date keeps the icon of its kind of file. */
export function markedRow(context: EditorContext, artifact: ArtifactRef & Mark, facts: string[]): Row {
  const isCurrent = artifact.state === "current";
  const name = artifact.kind === "file" ? artifact.path : nameOf(artifact);
  return {
    ...artifactRow(context, artifact),
    description: (isCurrent ? facts : [describeState(artifact), ...facts]).join(" · "),
    tooltip: lines(`${name}, version ${artifact.version}`, explainState(artifact)),
    ...(!isCurrent && { iconPath: stateIcon(artifact) }),
    ...(needsRefresh(artifact) && { contextValue: `assay-${artifact.kind} stale` }),
  };
}

/** The icon theme's icon for the file. The scheme keeps off the badges of the file as it is now. */
export function fileIcon(context: EditorContext, path: string): Pick<Row, "iconPath" | "resourceUri"> {
  return { iconPath: vscode.ThemeIcon.File, resourceUri: uriOf(context, path).with({ scheme: "assay-icon" }) };
}
