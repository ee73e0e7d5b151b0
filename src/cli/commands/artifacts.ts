import type { Command } from "commander";
import { print, printJson, printTable } from "../io/terminal";
import { count, withWorkspace, workspaceCommand, type WorkspaceOptions } from "./workspace-command";

interface Options extends WorkspaceOptions {
  session?: string;
  stale?: boolean;
  free?: boolean;
  keep?: number;
  olderThan?: number;
  undoCopies?: boolean;
}

export function addArtifacts(program: Command): void {
  workspaceCommand(program, "artifacts", "list the files and figures that cells have made")
    .option("--session <key>", "only those of one session")
    .option("--stale", "only those that have changed since, or whose inputs have")
    .option("--free", "free the contents of old versions; their records stay")
    .option("--keep <count>", "with --free: how many versions of each file keep their content (default: 1)", count)
    .option("--older-than <days>", "with --free: leave what is newer alone", count)
    .option("--undo-copies", "with --free: also free the copies that Undo would bring back")
    .action((options: Options) =>
      withWorkspace(options, async ({ assay }) => {
        if (options.free) {
          const { keep, olderThan: olderThanDays, undoCopies: undo } = options;
          const freed = await assay.provenance.free({ keep, olderThanDays, undo });
          return options.json ? printJson(freed) : print(`Freed ${freed.versions} versions, ${freed.bytes} bytes.`);
        }
        const all = await assay.provenance.artifacts({ sessionKey: options.session });
        const artifacts = all.filter(({ stale }) => stale || !options.stale);
        if (options.json) return printJson(artifacts);
        printTable(
          ["PATH", "VERSION", "BYTES", "ATTRIBUTION", "CELL", "STATE"],
          artifacts.map(({ path, version, bytes, attribution, cellId, stale }) => [
            path,
            String(version),
            String(bytes),
            attribution,
            cellId?.slice(0, 8) ?? "none",
            stale ? "stale" : "current",
          ]),
          all.length > 0 ? "No artifact is stale." : "No cell has made a file here yet.",
        );
      }),
    );
}
