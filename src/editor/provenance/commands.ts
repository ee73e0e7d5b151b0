import * as vscode from "vscode";
import { AssayError } from "../../base/errors";
import { counted, formatBytes } from "../../base/text";
import { nameOf, type ProvenanceRecord } from "../../protocol/artifact";
import { chartLibraryOf } from "../../protocol/provenance-page";
import type { EditorContext } from "../context";
import { plainText } from "../plain-text";
import { pickCounterpart, pickOtherVersion, recordFor, sourceFor, targetOf, type Subject } from "./choosing";
import { compareEnvironments, comparisonOf } from "./comparing";
import type { Contents } from "./contents";
import { exportNotebook, exportRecord, exportSession } from "./exporting";
import { uriOf } from "./naming";
import type { Pages } from "./pages";
import { recordFileOf, RecordFiles } from "./record-files";

const NAMED_VERSIONS = 8;
const DESTROY = "Delete All for Good";

export function registerCommands(context: EditorContext, pages: Pages, contents: Contents): void {
  const { client } = context;
  const recordFiles = new RecordFiles(context, contents);
  const onRecord = (name: string, run: (record: ProvenanceRecord) => unknown): void =>
    context.command(`assay.${name}`, async (subject: Subject) => {
      const record = await recordFor(context, subject ?? pages.activeTarget);
      if (record) await run(record);
    });

  context.command("assay.showProvenance", async (given: Subject) => {
    const subject = given ?? pages.activeTarget;
    const source = await sourceFor(context, subject);
    if (source !== undefined) return pages.showSource(source);
    const record = await recordFor(context, subject);
    if (record) pages.show(record);
  });
  context.command("assay.reproduce", async (subject: Subject) => {
    const file = recordFileOf(subject ?? pages.activeTarget);
    if (file) return recordFiles.reproduce(file);
    const record = await recordFor(context, subject ?? pages.activeTarget);
    if (record) await pages.show(record).propose();
  });
  onRecord("exportNotebook", (record) => exportNotebook(context, record));
  onRecord("exportRecord", (record) => exportRecord(context, record));
  onRecord("restoreVersion", (record) => restoreVersion(context, record));
  context.command("assay.exportSessionNotebook", (row?: { sessionKey?: string }) =>
    exportSession(context, row?.sessionKey ?? context.active.sessionKey),
  );
  context.command("assay.freeVersions", () => freeVersions(context));

  onRecord("openArtifact", async (record) => {
    if (record.kind === "figure" && chartLibraryOf(record.path)) return pages.show(record);
    const onDisk = record.kind === "file" && !isSuperseded(record);
    // Says why, if there is no copy.
    if (!onDisk) await client.request("artifact/file", targetOf(record));
    return vscode.commands.executeCommand(
      "vscode.open",
      onDisk ? uriOf(context, record.path) : contents.ofVersion(record),
    );
  });

  onRecord("compareVersions", async (record) => {
    const other = await pickOtherVersion(
      context,
      record,
      `Compare version ${record.version} of ${nameOf(record)} with`,
    );
    if (!other) return;
    const [before, after] = other.version < record.version ? [other, record] : [record, other];
    const difference = await client.request("artifact/compare", { before: targetOf(before), after: targetOf(after) });
    const comparison = comparisonOf(difference ? [difference] : [], {
      [`Version ${before.version}`]: await client.request("artifact/preview", targetOf(before)),
      [`Version ${after.version}`]: await client.request("artifact/preview", targetOf(after)),
    });
    const title = `${nameOf(record)} (v${before.version} ↔ v${after.version})`;
    pages
      .show(record)
      .present(
        { kind: "versions", before: before.version, after: after.version, comparison },
        { diff: [contents.ofVersion(before), contents.ofVersion(after), title] },
      );
  });

  onRecord("compareEnvironments", async (record) => {
    const other = await pickCounterpart(context, record);
    if (other) pages.show(record).present(await compareEnvironments(context, record, other));
  });
}

function isSuperseded({ path, changes }: ProvenanceRecord): boolean {
  return changes.some((change) => change.path === path);
}

/** Asked about the version that is on disk, it offers the others. */
async function restoreVersion(context: EditorContext, record: ProvenanceRecord): Promise<void> {
  if (record.kind === "figure")
    throw new AssayError("usage.figure", "A figure has no file in the workspace to restore.", {
      remedy: "Open it, and save it from there.",
    });
  const chosen = isSuperseded(record)
    ? record
    : await pickOtherVersion(context, record, `Restore ${nameOf(record)} to`);
  if (!chosen) return;
  const { path, version } = chosen;
  const detail = "What the file holds now is kept as a version.";
  if (
    !(await vscode.window.showWarningMessage(
      `Restore version ${version} of ${path}?`,
      { modal: true, detail },
      "Restore",
    ))
  )
    return;
  await context.client.request("artifact/restore", { path, version });
  void vscode.window.showInformationMessage(plainText(`Restored version ${version} of ${path}.`));
}

async function freeVersions({ client }: EditorContext): Promise<void> {
  const { rebuildable, irreplaceable } = await client.request("artifact/planFree", {});
  if (rebuildable.length + irreplaceable.length === 0)
    return void vscode.window.showInformationMessage("There are no old versions to free.");
  const named = irreplaceable
    .slice(0, NAMED_VERSIONS)
    .map((row) => `${row.path}, version ${row.version}: ${row.reason}`);
  const detail = [
    "The latest version of each file stays, and so does every record.",
    rebuildable.length > 0 &&
      `Free removes ${counted(rebuildable.length, "old version")} whose code and inputs are still here for Reproduce.`,
    irreplaceable.length > 0 &&
      `${counted(irreplaceable.length, "old version")} may be impossible to rebuild. Only "${DESTROY}" removes those:`,
    [...named, ...(irreplaceable.length > named.length ? ["…"] : [])].join("\n"),
  ];
  const choice = await vscode.window.showWarningMessage(
    "Free the contents of old versions?",
    { modal: true, detail: detail.filter(Boolean).join("\n\n") },
    "Free",
    ...(irreplaceable.length > 0 ? [DESTROY] : []),
  );
  if (!choice) return;
  const { versions, bytes } = await client.request("artifact/free", { force: choice === DESTROY });
  void vscode.window.showInformationMessage(`Freed ${formatBytes(bytes)} in ${counted(versions, "old version")}.`);
}
