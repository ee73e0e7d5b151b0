import type { Command } from "commander";
import { counted } from "../../base/text";
import type { ReplayProgress, Reproduction } from "../../protocol/reproduction";
import { EXIT, stopping } from "../io/exit";
import { print, printJson, tell } from "../io/terminal";
import {
  approvalOption,
  envOption,
  locateArtifact,
  locateEnvironment,
  versionOption,
  withWorkspace,
  workspaceCommand,
  type WorkspaceOptions,
} from "./workspace-command";

export function addReproduce(program: Command): void {
  workspaceCommand(program, "reproduce <file>", "rebuild an artifact, or the one in a record, and compare")
    .addOption(versionOption())
    .addOption(envOption())
    .addOption(approvalOption("`sandbox` replays inside the sandbox"))
    .option("--allow-outside-writes", "let the cells change files outside the workspace again")
    .action(
      (
        file: string,
        { env, allowOutsideWrites, ...options }: WorkspaceOptions & { at?: number; allowOutsideWrites?: boolean },
      ) =>
        withWorkspace(options, async (opened) => {
          const onProgress = ({ scope, done, total }: ReplayProgress): void =>
            tell(
              `Replaying cell ${done + 1} of ${total} (${scope === "slice" ? "its slice" : "the whole history"})`,
              "dim",
            );
          const request = {
            version: options.at,
            env: env && locateEnvironment(opened, env),
            allowOutsideWrites,
            signal: stopping,
            onProgress,
          };
          const result = await opened.assay.provenance.reproduce(await locateArtifact(opened, file), request);
          for (const warning of result.warnings) tell(`assay: ${warning}`, "yellow");
          if (options.json) printJson(result);
          else print(describe(file, result));
          if (result.verdict !== "identical") process.exitCode = EXIT.failed;
        }),
    );
}

function describe(
  file: string,
  { verdict, cells, differences, error, recordedFile, replayedFile }: Reproduction,
): string {
  const details = new Set([...(error === null ? [] : [error]), ...differences.map(({ detail }) => detail)]);
  const files = recordedFile && replayedFile ? [`Recorded: ${recordedFile}`, `Replayed: ${replayedFile}`] : [];
  const pictures = differences.flatMap(({ picture }) => (picture ? `Where they differ (PNG): ${picture}` : []));
  return [`${verdict}: ${file}, from ${counted(cells.length, "cell")}`, ...details, ...files, ...pictures].join("\n");
}
