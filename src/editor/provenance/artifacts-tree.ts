import { basename, posix } from "node:path";
import type * as vscode from "vscode";
import { formatBytes } from "../../base/text";
import {
  nameOf,
  type ArtifactEnvironment,
  type ArtifactSummary,
  type ArtifactVersion,
  type ProvenanceRecord,
} from "../../protocol/artifact";
import type { EditorContext } from "../context";
import { describeRuntime, describeStaleness, formatTime, uriOf } from "./naming";
import { artifactRow, cellRow, fileIcon } from "./rows";
import { icon, lines, registerTree, type Row } from "./tree";

const CAUTION = "list.warningForeground";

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
  const { path, kind, version, stale, sessionTitle, createdAt } = artifact;
  const place = kind === "file" ? posix.dirname(path) : sessionTitle;
  const facts = [stale && "stale", kind === "file" ? `v${version}` : formatTime(createdAt), place !== "." && place];
  return {
    ...artifactRow(context, artifact),
    key: path,
    description: facts.filter(Boolean).join(" · "),
    tooltip: lines(kind === "file" ? path : nameOf(artifact), describeStaleness(artifact), formatTime(createdAt)),
    ...(stale && { iconPath: icon("warning", CAUTION) }),
    children: async (limit) =>
      (await context.client.request("artifact/versions", { path, limit })).map((row) => versionRow(context, row)),
  };
}

function versionRow(context: EditorContext, artifact: ArtifactVersion): Row {
  const { path, version, createdAt, bytes, attribution, sha256, content } = artifact;
  return {
    ...artifactRow(context, artifact),
    label: `Version ${version}`,
    description: `${formatTime(createdAt)} · ${formatBytes(bytes)} · ${attribution}`,
    tooltip: lines(`SHA-256 ${sha256}`, content !== "stored" && "Assay has its hash, but no copy"),
    iconPath: icon("git-commit"),
    async children() {
      const record = await context.client.request("artifact/record", { path, version });
      return record
        ? [await producerRow(context, record), inputsRow(context, record), environmentRow(record.environment)]
        : [];
    },
  };
}

async function producerRow(context: EditorContext, { cellId }: ProvenanceRecord): Promise<Row> {
  const cell = cellId === null ? null : await context.client.request("cell/get", { cellId });
  return cell ? cellRow(cell) : { key: "cell", label: "No known cell wrote it", iconPath: icon("question") };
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
      gitCommit && `Git commit ${gitCommit}`,
      provenance === "assumed" && "Assumed: no kernel is known to have written this file",
    ),
    iconPath: icon("server-environment", provenance === "assumed" ? CAUTION : undefined),
    children: packageRows.length > 0 ? () => packageRows : undefined,
  };
}
