import { type Command, Option } from "commander";
import { AssayError } from "../../base/errors";
import { authorOf, type ArtifactVersion, type Author, type ContentState } from "../../protocol/artifact";
import type { ProvenanceApi } from "../../sdk/provenance";
import { print, printJson, printTable } from "../io/terminal";
import { count, locateArtifact, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

interface Options extends WorkspaceOptions {
  compare?: number[];
  restore?: number;
}

const AUTHORS: Record<Author, string> = { cell: "cell", "file-tool": "file tool", user: "you", unknown: "unknown" };
const CONTENTS: Record<ContentState, string> = {
  stored: "stored",
  freed: "freed",
  "too-large": "too large to store",
  "not-stored": "not stored",
};

export function addVersions(program: Command): void {
  const collect = (text: string, earlier: number[] | undefined): number[] => [...(earlier ?? []), count(text)];
  workspaceCommand(program, "versions <file>", "list, compare or restore the versions of a file")
    .addOption(new Option("--compare <versions...>", "show how two versions differ").argParser(collect))
    .addOption(new Option("--restore <version>", "put a version back").argParser(count).conflicts("compare"))
    .action((file: string, options: Options, command: Command) => {
      if (options.compare && options.compare.length !== 2)
        command.error("error: --compare takes two versions, as in --compare 1 2");
      return withWorkspace(options, async (opened) => {
        const { provenance } = opened.assay;
        const path = await locateArtifact(opened, file);
        if (options.compare) return compare(provenance, path, options.compare, options);
        if (options.restore !== undefined) return restore(provenance, path, options.restore, options);
        return list(provenance, path, options);
      });
    });
}

async function list(provenance: ProvenanceApi, path: string, { json }: Options): Promise<void> {
  const [versions, status] = await Promise.all([provenance.versions(path), provenance.status(path)]);
  if (!status) {
    throw new AssayError(
      "provenance.unknown",
      `Assay has no versions of ${path}: no cell has written or replaced it.`,
      {
        remedy: "`assay artifacts` lists the files that have some.",
      },
    );
  }
  if (json) return printJson(versions);
  const onDisk = ["missing", "edited"].includes(status.state) ? undefined : status.version;
  const row = (version: ArtifactVersion): string[] => [
    String(version.version),
    version.createdAt,
    String(version.bytes),
    `${AUTHORS[authorOf(version)]} ${version.cellId?.slice(0, 8) ?? ""}`.trim(),
    CONTENTS[version.content] + (version.version === onDisk ? ", on disk" : ""),
  ];
  printTable(["VERSION", "RECORDED", "BYTES", "WRITTEN BY", "CONTENT"], versions.map(row), "");
  if (onDisk === undefined) print(status.state === "missing" ? "The file is gone." : "The file is none of these.");
}

async function compare(provenance: ProvenanceApi, path: string, [a, b]: number[], { json }: Options): Promise<void> {
  const difference = await provenance.compare({ path, version: a }, { path, version: b });
  if (json) return printJson(difference);
  print(difference?.detail ?? "The two versions have the same bytes.");
  if (difference?.picture) print(`Where they differ (PNG): ${difference.picture}`);
}

async function restore(provenance: ProvenanceApi, path: string, version: number, { json }: Options): Promise<void> {
  const kept = await provenance.restoreKeeping(path, version);
  if (json) return printJson({ path, version, kept: kept?.version ?? null });
  const where = kept && kept.version !== version ? ` What the file held is kept as version ${kept.version}.` : "";
  print(`Restored version ${version} of ${path}.${where}`);
}
