import type { Command } from "commander";
import { counted, formatBytes } from "../../base/text";
import { authorOf, type ArtifactSummary, type Author, type FreePlan } from "../../protocol/artifact";
import { stateAndReason } from "../io/provenance-text";
import { print, printJson, printTable } from "../io/terminal";
import { count, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

interface Options extends WorkspaceOptions {
  session?: string;
  stale?: boolean;
  free?: boolean;
  keep?: number;
  olderThan?: number;
  undoCopies?: boolean;
  force?: boolean;
}

const NAMED_VERSIONS = 20;
const NO_CELL: Record<Author, string> = { cell: "none", "file-tool": "file tool", user: "you", unknown: "none" };

export function addArtifacts(program: Command): void {
  workspaceCommand(program, "artifacts", "list the files and figures that cells have made")
    .option("--session <key>", "only those of one session")
    .option("--stale", "only those that are stale, edited or missing")
    .option("--free", "free the contents of old versions that can be rebuilt; their records stay")
    .option("--keep <count>", "with --free: how many versions of each file keep their content (default: 1)", count)
    .option("--older-than <days>", "with --free: leave what is newer alone", count)
    .option("--undo-copies", "with --free: also free the copies of your files that Undo would bring back, for good")
    .option("--force", "with --free: also free old versions that cannot be rebuilt, for good")
    .action((options: Options) =>
      withWorkspace(options, async ({ assay }) => {
        if (options.free) {
          const { keep, olderThan: olderThanDays, undoCopies: undo, force } = options;
          const freed = await assay.provenance.free({ keep, olderThanDays, undo, force });
          if (options.json) return printJson(freed);
          print(`Freed ${counted(freed.versions, "version")}, ${formatBytes(freed.bytes)}.`);
          return printKept(await assay.provenance.planFree({ keep, olderThanDays }));
        }
        const all = await assay.provenance.artifacts({ sessionKey: options.session });
        const artifacts = all.filter(({ stale }) => stale || !options.stale);
        if (options.json) return printJson(artifacts);
        printTable(
          ["PATH", "VERSION", "BYTES", "ATTRIBUTION", "CELL", "STATE"],
          artifacts.map((artifact) => [
            artifact.path,
            String(artifact.version),
            String(artifact.bytes),
            artifact.attribution,
            artifact.cellId?.slice(0, 8) ?? NO_CELL[authorOf(artifact)],
            stateAndReason(artifact),
          ]),
          all.length > 0 ? noneStale(all) : "No cell has made a file here yet.",
        );
      }),
    );
}

function printKept({ irreplaceable }: FreePlan): void {
  if (irreplaceable.length === 0) return;
  print(
    `Kept ${counted(irreplaceable.length, "old version")} that may not be rebuilt. --force frees those too, for good.`,
  );
  for (const { path, version, reason } of irreplaceable.slice(0, NAMED_VERSIONS))
    print(`  ${path}, version ${version}: ${reason}`);
  if (irreplaceable.length > NAMED_VERSIONS) print(`  and ${irreplaceable.length - NAMED_VERSIONS} more`);
}

function noneStale(artifacts: ArtifactSummary[]): string {
  const unknown = artifacts.filter(({ state }) => state === "unknown").length;
  if (unknown === 0) return "No artifact is stale.";
  return `No artifact is known to be stale, but ${counted(unknown, "artifact")} cannot be checked. \`assay artifacts\` says why.`;
}
