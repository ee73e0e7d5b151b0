import type { Command } from "commander";
import { counted } from "../../base/text";
import type { ReplayProgress, ReproduceOptions, Reproduction } from "../../protocol/reproduction";
import type { Embedded } from "../../server/embedded";
import { EXIT, stopping } from "../io/exit";
import { reviewing } from "../io/review";
import { print, printJson, tell } from "../io/terminal";
import {
  approvalOption,
  buildEnvOption,
  envOption,
  locateArtifact,
  locateEnvironment,
  versionOption,
  withWorkspace,
  workspaceCommand,
  type WorkspaceOptions,
} from "./workspace-command";

type Options = WorkspaceOptions & Pick<ReproduceOptions, "allowOutsideWrites" | "buildEnv" | "originalInputs">;

export function addReproduce(program: Command): void {
  replaying(workspaceCommand(program, "reproduce <file>", "rebuild an artifact, or the one in a record, and compare"))
    .addOption(versionOption())
    .option("--original-inputs", "use the inputs as they were then, from Assay's copies or from git")
    .action((file: string, options: Options & { at?: number }) =>
      withReplay(options, async (opened, request) => {
        const path = await locateArtifact(opened, file);
        const result = await opened.assay.provenance.reproduce(path, { ...request, version: options.at });
        for (const warning of result.warnings) tell(`assay: ${warning}`, "yellow");
        if (options.json) printJson(result);
        else
          print(
            [`${result.verdict}: ${file}, from ${counted(result.cells.length, "cell")}`, ...detailsOf(result)].join(
              "\n",
            ),
          );
        if (result.verdict !== "identical") process.exitCode = EXIT.failed;
      }),
    );
}

export function addVerify(program: Command): void {
  replaying(
    workspaceCommand(program, "verify [files...]", "reproduce the project's artifacts, and say if all hold"),
  ).action((names: string[], options: Options) =>
    withReplay(options, async (opened, request) => {
      const paths = await Promise.all(names.map((file) => locateArtifact(opened, file)));
      const result = await opened.assay.provenance.verify({ ...request, paths });
      const { files, holds } = result;
      for (const warning of new Set(files.flatMap(({ warnings }) => warnings))) tell(`assay: ${warning}`, "yellow");
      if (!holds) process.exitCode = EXIT.failed;
      if (files.length === 0)
        tell("assay: There is nothing to verify. For a clone, commit what `assay provenance --save` writes.");
      if (options.json) return printJson(result);
      for (const file of files) {
        print(
          [`${file.verdict.padEnd(10)} ${file.path}`, ...detailsOf(file)]
            .join("\n")
            .replaceAll("\n", `\n${" ".repeat(11)}`),
        );
      }
      const held = files.filter(({ verdict }) => verdict === "identical").length;
      if (files.length > 0) print(`\n${held} of ${counted(files.length, "artifact")} came out the same.`);
    }),
  );
}

function replaying(command: Command): Command {
  return command
    .addOption(envOption())
    .addOption(buildEnvOption())
    .addOption(approvalOption("`sandbox` replays inside the sandbox; that or `auto` runs a record's code unasked"))
    .option("--allow-outside-writes", "let the cells change files outside the workspace again");
}

function withReplay(
  { env, allowOutsideWrites, buildEnv, originalInputs, ...options }: Options,
  use: (opened: Embedded, request: ReproduceOptions) => Promise<void>,
): Promise<void> {
  const onProgress = ({ scope, done, total }: ReplayProgress): void =>
    tell(`Replaying cell ${done + 1} of ${total} (${scope === "slice" ? "its slice" : "the whole history"})`, "dim");
  const request = { allowOutsideWrites, buildEnv, originalInputs, signal: stopping, onProgress };
  return withWorkspace(
    options,
    (opened) => use(opened, { ...request, env: env && locateEnvironment(opened, env) }),
    reviewing(),
  );
}

function detailsOf({ differences, error, recordedFile, replayedFile }: Reproduction): string[] {
  const details = new Set([...(error === null ? [] : [error]), ...differences.map(({ detail }) => detail)]);
  const files = recordedFile && replayedFile ? [`Recorded: ${recordedFile}`, `Replayed: ${replayedFile}`] : [];
  const pictures = differences.flatMap(({ picture }) => (picture ? `Where they differ (PNG): ${picture}` : []));
  return [...details, ...files, ...pictures];
}
