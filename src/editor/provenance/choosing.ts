import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import { pathWithin } from "../../base/paths";
import { formatBytes } from "../../base/text";
import { nameOf, type ProvenanceRecord, type Target, type VersionAddress } from "../../protocol/artifact";
import { describeState } from "../../protocol/artifact-state";
import type { Environment, Language } from "../../protocol/environment";
import type { EditorContext } from "../context";
import { pick } from "../plain-text";
import { formatTime } from "./naming";
import type { Row } from "./tree";

const LISTED_ARTIFACTS = 500;
const LISTED_VERSIONS = 200;

/** What a command is given: a file by the Explorer, a row by a tree, a version by a page, or nothing by the palette. */
export type Subject = vscode.Uri | Row | Target | undefined;

/** The record that a command is about. With no subject it is the active editor's file, or else the user picks one. */
export async function recordFor(context: EditorContext, subject: Subject): Promise<ProvenanceRecord | undefined> {
  const { client } = context;
  const given = addressOf(context, subject);
  if (given) {
    const record = await client.request("artifact/record", given);
    if (record) return record;
    throw new AssayError(
      "provenance.unknown",
      `Assay has no record of ${given.path}: no cell in this folder wrote it.`,
      { remedy: "The Artifacts view lists the files that have one." },
    );
  }
  const open = activeAddress(context);
  const active = open && (await client.request("artifact/record", open));
  return (
    active ??
    pickFrom(context, await artifactItems(context), "Choose an artifact", "No cell has made a file or a figure yet.")
  );
}

/** The file that a command is about, if it is no artifact but some were made from it. */
export async function sourceFor(context: EditorContext, subject: Subject): Promise<string | undefined> {
  const { client } = context;
  const { path, version } = addressOf(context, subject) ?? activeAddress(context) ?? {};
  if (path === undefined || version !== undefined) return undefined;
  const [artifact] = await client.request("artifact/status", { paths: [path] });
  return !artifact && (await client.request("artifact/dependents", { path })).length > 0 ? path : undefined;
}

export function addressOf({ folder }: EditorContext, subject: Subject): VersionAddress | undefined {
  if (subject instanceof vscode.Uri) return { path: pathWithin(folder.fsPath, subject.fsPath) ?? subject.fsPath };
  return subject && "key" in subject ? subject.target : subject;
}

function activeAddress(context: EditorContext): VersionAddress | undefined {
  const { uri } = (vscode.window.tabGroups.activeTabGroup.activeTab?.input ?? {}) as { uri?: vscode.Uri };
  return uri?.scheme === "file" ? addressOf(context, uri) : undefined;
}

/** Another version of the same file. Where there is only one other, nothing is asked. */
export async function pickOtherVersion(
  context: EditorContext,
  record: ProvenanceRecord,
  title: string,
): Promise<ProvenanceRecord | undefined> {
  const items = await versionItems(context, record);
  const [only] = items.length === 1 ? items : [];
  return only
    ? recordFor(context, only.target)
    : pickFrom(context, items, title, `${nameOf(record)} has only one version.`);
}

/** Another version of the same file, or another artifact. */
export async function pickCounterpart(
  context: EditorContext,
  record: ProvenanceRecord,
): Promise<ProvenanceRecord | undefined> {
  const others = (await artifactItems(context)).filter(({ target }) => target.path !== record.path);
  const title = `Compare the environment of ${nameOf(record)} with that of`;
  return pickFrom(
    context,
    [...(await versionItems(context, record)), ...others],
    title,
    "There is no other artifact to compare with.",
  );
}

export async function pickEnvironment({ client }: EditorContext, language: Language): Promise<Environment | undefined> {
  const items = client
    .request("environment/list", {})
    .then(({ environments }) => environments.filter((environment) => environment.language === language))
    .then((all) =>
      all.map((environment) => ({ label: environment.name, description: environment.interpreter, environment })),
    );
  return (await pick(items, { title: "Reproduce on", matchOnDescription: true }))?.environment;
}

type Item = vscode.QuickPickItem & { target: Target };

async function pickFrom(
  context: EditorContext,
  items: Item[],
  title: string,
  whenNone: string,
): Promise<ProvenanceRecord | undefined> {
  if (items.length === 0)
    throw new AssayError("provenance.nothing-to-pick", whenNone, { remedy: "Run a cell that writes one." });
  const picked = await pick(items, { title, matchOnDescription: true });
  return picked && recordFor(context, picked.target);
}

async function artifactItems(context: EditorContext): Promise<Item[]> {
  const { client } = context;
  const kinds = (["file", "figure"] as const).map((kind) =>
    client.request("artifact/list", { kind, limit: LISTED_ARTIFACTS }),
  );
  return (await Promise.all(kinds))
    .flat()
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
    .map((artifact) => ({
      label: artifact.kind === "file" ? artifact.path : nameOf(artifact),
      description: [formatTime(artifact.createdAt), artifact.sessionTitle].filter(Boolean).join(" · "),
      detail: artifact.state === "current" ? undefined : describeState(artifact),
      target: targetOf(artifact),
    }));
}

async function versionItems({ client }: EditorContext, { path, version }: Target): Promise<Item[]> {
  return (await client.request("artifact/versions", { path, limit: LISTED_VERSIONS }))
    .filter((other) => other.version !== version)
    .map((other) => ({
      label: `Version ${other.version}`,
      description: `${formatTime(other.createdAt)} · ${formatBytes(other.bytes)}`,
      target: targetOf(other),
    }));
}

/** A request names a version by this alone, and not by its whole record. */
export function targetOf({ path, version }: Target): Target {
  return { path, version };
}
