import { basename, posix } from "node:path";
import type * as vscode from "vscode";
import { formatBytes } from "../../base/text";
import {
  AUTHOR_LABELS,
  authorOf,
  describeCommit,
  isComputed,
  type ArtifactEnvironment,
  type ArtifactSummary,
  type ArtifactVersion,
  type ProvenanceRecord,
} from "../../protocol/artifact";
import type { EditorContext } from "../context";
import { CAUTION } from "./marks";
import { describeRuntime, formatTime, uriOf } from "./naming";
import { artifactRow, cellRow, fileIcon, markedRow } from "./rows";
import { icon, lines, registerTree, type Row } from "./tree";

/** File, version, and under each version its cell, inputs and environment. Figures have a folder of their own. */
export function registerArtifactsTree(context: EditorContext, onChange: vscode.Event<unknown>): void {
  const rowsOf = async (kind: "file" | "figure", limit: number): Promise<Row[]> =>
    (await context.client.request("artifact/list", { kind, limit })).map((artifact) => summaryRow(context, artifact));
  const figures: Row = {
    key: "\nfigures",
    label: "Figures",
    tooltip: "Figures that cells showed",
    iconPath: icon("graph"),
    children: (limit) => rowsOf("figure", limit),
  };
  const refresh = registerTree(context, "assay.artifacts", async (limit) => [
    ...((await rowsOf("figure", 1)).length > 0 ? [figures] : []),
    ...(await rowsOf("file", limit)),
  ]);
  context.own(onChange(refresh));
}

function summaryRow(context: EditorContext, artifact: ArtifactSummary & { sessionTitle: string | null }): Row {
  const { path, kind, version, sessionTitle, createdAt } = artifact;
  const place = kind === "file" ? posix.dirname(path) : sessionTitle;
  const facts = [kind === "file" ? `v${version}` : formatTime(createdAt), ...(place && place !== "." ? [place] : [])];
  return {
    ...markedRow(context, artifact, facts),
    key: path,
    children: async (limit) =>
      (await context.client.request("artifact/versions", { path, limit })).map((row) => versionRow(context, row)),
  };
}

function versionRow(context: EditorContext, artifact: ArtifactVersion): Row {
  const { path, version, createdAt, bytes, attribution, sha256, content } = artifact;
  const origin = { cell: attribution, "file-tool": "by the model", user: "by you", unknown: "registered" };
  return {
    ...artifactRow(context, artifact),
    label: `Version ${version}`,
    description: `${formatTime(createdAt)} · ${formatBytes(bytes)} · ${origin[authorOf(artifact)]}`,
    tooltip: lines(`SHA-256 ${sha256}`, content !== "stored" && "Assay has its hash, but no copy"),
    iconPath: icon("git-commit"),
    async children() {
      const record = await context.client.request("artifact/record", { path, version });
      if (!record) return [];
      const producer = await producerRow(context, record);
      return isComputed(record)
        ? [producer, inputsRow(context, record), environmentRow(record.environment)]
        : [producer];
    },
  };
}

async function producerRow(context: EditorContext, record: ProvenanceRecord): Promise<Row> {
  const { cellId } = record;
  const cell = cellId === null ? null : await context.client.request("cell/get", { cellId });
  if (cell) return cellRow(cell);
  const author = authorOf(record);
  const label = AUTHOR_LABELS[author === "cell" ? "unknown" : author];
  return { key: "cell", label, tooltip: "Who wrote it", iconPath: icon(isComputed(record) ? "question" : "edit") };
}

function inputsRow(context: EditorContext, { path: own, inputs, inputsMayBeMissing, changes }: ProvenanceRecord): Row {
  const inputRow = ({ path, sha256 }: ProvenanceRecord["inputs"][number]): Row => {
    const change = path === own ? undefined : changes.find((other) => other.path === path)?.change;
    return {
      key: `${path}@${sha256 ?? ""}`,
      label: basename(path),
      description: change ? `${change} since` : (sha256?.slice(0, 8) ?? "no hash"),
      tooltip: lines(path, sha256 && `SHA-256 ${sha256}`),
      ...(change ? { iconPath: icon("warning", CAUTION) } : fileIcon(context, path)),
      command: { command: "vscode.open", title: "Open", arguments: [uriOf(context, path)] },
    };
  };
  return {
    key: "inputs",
    label: "Inputs",
    description: `${inputs.length || "none"}${inputsMayBeMissing ? " · may be incomplete" : ""}`,
    tooltip: "The files that its cells read",
    iconPath: icon("database"),
    unfolded: true,
    children: inputs.length > 0 ? (limit) => inputs.slice(0, limit).map(inputRow) : undefined,
  };
}

function environmentRow(environment: ArtifactEnvironment): Row {
  const { environmentName, interpreter, platform, gitCommit, packages, provenance } = environment;
  const packageRows = Object.entries(packages)
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([name, version]) => ({ key: name, label: name, description: version, iconPath: icon("package") }));
  return {
    key: "environment",
    label: environmentName,
    description: `${describeRuntime(environment)} · ${provenance}`,
    tooltip: lines(
      interpreter,
      platform,
      gitCommit && `Git commit ${describeCommit(environment)}`,
      provenance === "assumed" && "Assumed: no kernel is known to have written this file",
    ),
    iconPath: icon("server-environment", provenance === "assumed" ? CAUTION : undefined),
    children: packageRows.length > 0 ? () => packageRows : undefined,
  };
}
